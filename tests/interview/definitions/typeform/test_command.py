import json
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from chat.interview.definitions.publishing import spec_of
from chat.interview.models import Journey
from tests.interview.definitions.typeform.parts import field, form

LOSSY = form(field("name"), field("pay", "payment"))


@pytest.fixture
def out():
    return StringIO()


@pytest.fixture
def run(db, tmp_path, out):
    def run(document, *flags):
        (tmp_path / "form.json").write_text(json.dumps(document))
        call_command("import_journey", tmp_path / "form.json", *flags, stdout=out)

    return run


def test_a_typeform_with_no_losses_is_published_under_its_title(run, out):
    run(form(field("name")))

    assert [item.key for item in spec_of(Journey.objects.get(slug="a-form").published).questions] == ["name"]
    assert out.getvalue().startswith("Published version 1")


def test_it_can_be_given_a_slug(run):
    run(form(field("name")), "--slug", "intake")

    assert Journey.objects.get().slug == "intake"


def test_with_losses_it_prints_them_makes_a_draft_and_exits_with_1(run, out):
    with pytest.raises(CommandError, match="--accept-losses") as error:
        run(LOSSY)

    journey = Journey.objects.get()
    assert (error.value.returncode, journey.published, len(journey.draft["questions"])) == (1, None, 1)
    assert "- “Pay?” (pay): It is left out." in out.getvalue()


def test_accepting_the_losses_publishes_the_draft_and_still_prints_them(run, out):
    with pytest.raises(CommandError):
        run(LOSSY)

    run(LOSSY, "--accept-losses")

    journey = Journey.objects.get()
    assert (journey.published.number, journey.draft) == (1, None)
    assert out.getvalue().count("“Pay?”") == 2


def test_a_refused_file_stores_nothing(run):
    with pytest.raises(CommandError, match="1,001 questions"):
        run(form(*[field("name")] * 1001))

    assert not Journey.objects.exists()


def test_titles_with_no_latin_letter_do_not_publish_over_each_other(run):
    for title in ("問診票", "Анкета", "問診票"):
        run(form(field("name"), title=title))

    assert sorted(Journey.objects.values_list("published__title", flat=True)) == ["Анкета", "問診票"]


def test_a_title_does_not_publish_over_another_form(run):
    run(form(field("name")))

    with pytest.raises(CommandError, match="Another journey has the slug 'a-form'"):
        run(form(field("age")))
    run(form(field("name"), field("age")))

    assert Journey.objects.get().published.number == 2
