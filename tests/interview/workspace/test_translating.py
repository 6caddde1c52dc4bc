import json

import pytest

from chat.interview.definitions.publishing import spec_of
from chat.testing import HttpError
from tests.interview.workspace.building import Builder
from tests.support.talk import publish_journey

PAGE, LANGUAGES = "/manage/test/build/translations/", "/manage/test/build/languages/"
SPANISH = {
    "A test": "Una prueba",
    "Name?": "¿Nombre?",
    "Sleep, {Name}?": "¿Duerme, {Name}?",
    "Well": "Bien",
    "Badly": "Mal",
}


@pytest.fixture
def builder(operator):
    sleep = {
        "key": "sleep",
        "type": "choice",
        "question": "Sleep, {name}?",
        "options": ["Well", "Badly", "7"],
    }
    publish_journey({"key": "name", "question": "Name?"}, sleep, format=2)
    operator.post(LANGUAGES, add="es", main="")
    return Builder(operator)


def rows(builder):
    return {row["words"]: row for row in builder.person.get(PAGE).context["rows"]}


def flags(builder):
    return {words: row["flag"] for words, row in rows(builder).items() if row["flag"]}


def save(builder, typed=None, checked=(), shown=None, **more):
    shown = shown or rows(builder)
    fields = {"phrase": [row["phrase"].id for row in shown.values()], **more}
    for words, row in shown.items():
        name = row["phrase"].id
        fields |= {f"text-{name}": (typed or {}).get(words, row["text"]), f"was-{name}": row["was"]}
        fields |= {f"checked-{name}": "on"} if words in checked else {}
    return builder.person.request("POST", PAGE, fields, follow=True)


def test_a_journey_is_translated_side_by_side_and_published(builder):
    assert flags(builder) == dict.fromkeys(SPANISH, "missing")
    assert "English → Spanish" in builder.person.get(PAGE).text
    assert "5 translations are missing" in builder.review().text
    save(builder, SPANISH)
    assert flags(builder) == {} and "English, Spanish" in builder.review().text
    builder.publish()
    sleep = spec_of(builder.journey.published, "es").questions[1]
    assert (sleep.question, [one.value for one in sleep.options]) == (
        "¿Duerme, {name}?",
        ["Well", "Badly", "7"],
    )
    save(builder, {"Badly": "Fatal"})
    assert "Spanish: Badly" in builder.review().text


def test_rewording_keeps_the_translation_and_flags_it_until_it_is_checked(builder):
    save(builder, SPANISH)
    builder.publish()
    builder.edit("sleep", options__1__label="Poorly")
    builder.edit("name", question="Your name?")
    builder.edit("name", question="Your full name?")
    assert flags(builder) == {"Your full name?": "outdated", "Poorly": "outdated"}
    assert [rows(builder)["Your full name?"][part] for part in ("text", "written_for")] == [
        "¿Nombre?",
        "Name?",
    ]
    assert "<bdi>Poorly</bdi> (Spanish)" in builder.review().text
    builder.edit("name", question="Name?")
    save(builder, checked=["Poorly"])
    assert flags(builder) == {} and rows(builder)["Poorly"]["text"] == "Mal"


def test_translations_go_with_a_copy_and_through_a_change_of_type(builder):
    save(builder, SPANISH)
    builder.do("duplicate", "sleep")
    builder.do("type", "name", type="long_text")
    builder.do("type", "sleep", type="ranking")
    builder.publish()
    questions = spec_of(builder.journey.published, "es").questions
    assert questions[0].question == "¿Nombre?" and all(
        one.labels[:2] == ["Bien", "Mal"] for one in questions[1:]
    )


def test_two_translators_do_not_overwrite_each_other(builder):
    early = rows(builder)
    save(builder, {"Well": "Bien", "Name?": "¿Nombre?"})
    page = save(builder, {"Well": "Genial", "Badly": "Mal"}, shown=early).text
    assert "this is not saved: Genial" in page
    assert [rows(builder)[words]["text"] for words in ("Name?", "Well", "Badly")] == [
        "¿Nombre?",
        "Bien",
        "Mal",
    ]


def test_a_mistake_in_a_translation_is_named_and_stops_publishing(builder):
    assert "In Spanish:" in save(builder, {"Well": "Bien", "Badly": "Bien"}).text
    assert builder.review().context["mistakes"]


def test_the_models_drafts_are_flagged_and_one_that_loses_a_pipe_is_dropped(builder, claude):
    ids = {words: row["phrase"].id for words, row in rows(builder).items()}
    drafts = {"Well": "Bien", "Sleep, {Name}?": "¿Duerme?", "Badly": "Fatal"}
    claude.add(
        json.dumps({"translations": [{"id": ids[words], "text": text} for words, text in drafts.items()]})
    )
    assert "drafted 1 of 4" in save(builder, {"Badly": "Mal"}, draft="").text
    assert (flags(builder)["Well"], rows(builder)["Badly"]["text"]) == ("drafted", "Mal")
    claude.add(HttpError(400))
    assert "no usable draft" in save(builder, {"Name?": "¿Nombre?"}, checked=["Well"], draft="").text
    assert flags(builder).keys() == {"A test", "Sleep, {Name}?"}


def test_a_language_is_removed_only_after_a_question(builder):
    save(builder, SPANISH)
    assert "Remove Spanish?" in builder.person.post(LANGUAGES, remove="es").text
    assert "cannot both be" in builder.person.request("POST", LANGUAGES, {"main": "es"}, follow=True).text
    builder.person.post(LANGUAGES, remove="es", sure="")
    assert "@" not in json.dumps(builder.publish()) and builder.journey.published.all_languages == ["en"]


def test_a_change_of_colour_keeps_the_published_translations(builder):
    save(builder, SPANISH)
    builder.publish()
    builder.person.post("/manage/test/settings/", slug="test", accent="#123456", **{"initial-slug": "test"})
    published = builder.journey.published
    assert (published.accent, spec_of(published, "es").title) == ("#123456", "Una prueba")


def test_a_flag_is_on_one_phrase_though_another_has_its_translation(builder):
    save(builder, SPANISH | {"Name?": "Bien"})
    builder.edit("name", question="Your name?")
    assert flags(builder) == {"Your name?": "outdated"}
