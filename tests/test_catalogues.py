"""Every message that a respondent can see is translated, in every language."""

import re

import pytest
from django.utils import translation

from bin import translations
from chat.interview.question_types.base.registry import load_item
from chat.interview.reading import money
from chat.interview.reading.outcomes import Unsure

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


@pytest.mark.parametrize("language", translations.LANGUAGES)
@pytest.mark.parametrize("period", ["hour", "day", "week", "fortnight", "quarter", "year"])
def test_an_amount_typed_back_with_its_period_is_never_stored_as_monthly(language, period):
    question = load_item({"key": "rent", "type": "money", "question": "?", "period": "month"})
    amount = {"amount": "900", "currency": "EUR"}
    with translation.override(language):
        typed = money.show_for_period(amount, period)
        assert isinstance(heard := question.hear(typed), Unsure), typed
        assert any(typed in reading.label for reading in heard.readings) or period == "hour", typed
