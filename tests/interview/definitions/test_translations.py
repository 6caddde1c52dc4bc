import json

import pytest

from chat.interview.definitions.errors import InvalidJourney
from chat.interview.definitions.journey_file import read_journey, write_journey
from chat.interview.definitions.publishing import document_of, publish, spec_of
from chat.interview.definitions.validation import as_document, check, in_language
from chat.interview.languages import best_language, languages_wanted

FILE = {
    "format": 2,
    "slug": "clinic",
    "language": "en",
    "title": {"en": "New patient", "es": "Paciente nuevo"},
    "questions": [
        {"key": "age", "type": "number", "question": {"en": "Age?", "es": "¿Edad?", "ar": "العمر؟"}},
        {
            "key": "sleep",
            "type": "choice",
            "question": "Sleep?",
            "options": [
                {"label": {"en": "Well", "es": "Bien"}},
                {"label": {"en": "Badly", "es": "Mal"}, "value": 2},
                "So-so",
            ],
        },
    ],
}


def test_a_translated_journey_is_stored_and_exported_as_it_was_written(db):
    version = publish(check(FILE))
    assert json.loads(write_journey(document_of(version))) == FILE
    assert publish(read_journey(write_journey(document_of(version)).encode())) == version
    assert (version.all_languages, spec_of(version, "es").title) == (["en", "ar", "es"], "Paciente nuevo")


def test_values_are_the_same_in_every_language_and_missing_words_are_the_main_ones():
    age, sleep = in_language(check(FILE), "es").questions
    assert (age.question, str(age), sleep.question) == ("¿Edad?", "¿Edad?", "Sleep?")
    assert [(one.value, one.label) for one in sleep.options] == [
        ("Well", "Bien"),
        (2, "Mal"),
        ("So-so", "So-so"),
    ]


def test_the_main_language_and_an_option_can_be_left_to_be_understood():
    question = {"key": "a", "type": "choice", "question": "A?", "options": [{"PT_BR": "Sim", "en": "Yes"}]}
    document = as_document(check({"slug": "a", "title": {"pt-BR": "Olá"}, "questions": [question]}))
    assert (document["format"], document["language"], document["languages"]) == (2, "pt-br", ["en"])
    assert document["questions"][0]["options"] == [{"label": "Sim", "label@en": "Yes"}]


def test_a_mistake_in_a_translation_names_its_language():
    question = {"key": "a", "question": {"en": "A?", "es": "¿{b}?"}}
    with pytest.raises(InvalidJourney, match=r"\(a\), question: In Spanish: There is no question"):
        check({**FILE, "questions": [question]})


@pytest.mark.parametrize(
    ("header", "chosen"),
    [
        ("de,pt-PT;q=0.9,es;q=0.8", "pt-br"),
        ("es-MX", "es"),
        ("fr", "en"),
        ("es;q=0", "en"),
        ("zh-TW", "zh-hant"),
        ("zh", "zh-hans"),
        (";;", "en"),
    ],
)
def test_the_browsers_first_wish_that_is_offered_is_chosen(rf, header, chosen):
    assert (
        best_language(
            ["en", "es", "pt-br", "zh-hans", "zh-hant"],
            languages_wanted(rf.get("/", headers={"Accept-Language": header})),
        )
        == chosen
    )


@pytest.mark.parametrize("key", ["min@es", "key@es", "question@ES"])
def test_only_words_can_be_translated(key):
    with pytest.raises(InvalidJourney, match="no such key"):
        check({**FILE, "questions": [{**FILE["questions"][0], key: "5"}]})
