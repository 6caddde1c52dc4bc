"""With the real all-MiniLM-L6-v2, which the first run downloads."""

from pathlib import Path

import pytest
from django.contrib.auth.models import Permission

from chat.editor.models import Embedding, Page

MINILM = "fastembed:Xenova/all-MiniLM-L6-v2"


@pytest.fixture
def find(use, talk, claude, settings):
    settings.JOURNEY_EMBEDDING_MODEL = MINILM
    cache = {"cache_dir": str(Path.home() / ".cache/journey/models")}
    settings.JOURNEY_PROVIDERS = {**settings.JOURNEY_PROVIDERS, "fastembed": cache}
    page = Page.objects.create(title="Careers", slug="careers")
    page.sections.create(heading="Join us", body="We are hiring an apprentice. Send us your CV.")

    def find(query, **arguments):
        use("search_site", query=query, **arguments)
        return [card["title"] for card in talk.calls[-1].output["cards"]]

    return find


def test_a_search_finds_by_meaning_what_has_none_of_its_words(find, settings):
    assert find("job vacancies") == ["Careers"]
    assert find("how much does it cost")[0] == "Pricing"
    assert find("quantum chromodynamics") == []

    settings.JOURNEY_EMBEDDING_MODEL = ""
    assert find("job vacancies") == []


def test_the_very_words_come_first_and_a_phrase_finds_only_itself(find):
    assert find("rye")[0] == "Rye is coming"
    assert find('"job vacancies"') == []


def test_a_change_is_seen_at_once_and_its_old_words_are_forgotten(find):
    find("job vacancies")
    count = Embedding.objects.count()

    page = Page.objects.get(slug="careers")
    Page.objects.filter(pk=page.pk).update(title="Parking")
    page.sections.update(heading="By car", body="There is a garage behind the shop.")

    assert (find("job vacancies"), find("where to leave my vehicle")[0]) == ([], "Parking")
    assert Embedding.objects.count() == count


def test_it_finds_only_the_kinds_that_the_person_may_see(find, staff):
    staff.user_permissions.set(Permission.objects.filter(codename="view_post"))

    assert find("job vacancies") == []


def test_when_embedding_fails_the_words_are_still_searched(find, gpt, told, settings):
    settings.JOURNEY_EMBEDDING_MODEL, gpt.failures = "local:embedder", [401]

    assert find("apprentice") == ["Careers"] and "by meaning failed" in told().text
