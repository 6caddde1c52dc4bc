"""Every message that a respondent can see is translated, in every language."""

import re

import pytest
from django.utils import translation

from bin import translations

PLACEHOLDER = re.compile(r"%\(\w+\)[sdg]|\{\}|</?\w+>")


@pytest.fixture(scope="module")
def words():
    return translations.respondents_words()


def test_the_search_finds_code_templates_and_plurals_and_leaves_out_the_builder(words):
    assert {(None, "That’s undone."), (None, "Confirm answers")} <= words.keys()
    assert (None, ("Just %(count)s question", "Up to %(count)s questions")) in words
    assert (None, "Untitled question") not in words


@pytest.mark.parametrize("language", translations.LANGUAGES)
def test_no_message_lacks_a_translation_or_changes_its_placeholders(words, language):
    catalogue = translations.read(language)
    for context, message in words:
        found = catalogue.get(message, context)
        assert found and not found.fuzzy, f"Run bin/translations.py, and translate {message!r}"
        wanted = set(PLACEHOLDER.findall(translations.forms_of(message)[-1]))
        for form in translations.forms_of(found.string):
            # A plural form may say its count in words.
            lost = wanted - set(PLACEHOLDER.findall(form))
            assert form and set(PLACEHOLDER.findall(form)) <= wanted, message
            assert len(lost) <= found.pluralizable, message


@pytest.mark.parametrize("language", translations.LANGUAGES)
def test_django_reads_the_catalogue_as_it_stands(language):
    catalogue = translations.read(language)
    assert translations.path_of(language).with_suffix(".mo").read_bytes() == translations.compiled(catalogue)
    with translation.override(language):
        assert translation.gettext("Confirm answers") == catalogue["Confirm answers"].string
