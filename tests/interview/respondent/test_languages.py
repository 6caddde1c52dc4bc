import re

import pytest
from django.utils import translation

from chat.conversations import Conversation, Refusal
from chat.interview import journeys
from chat.interview.models import Interview
from chat.interview.outbound.exports import export_csv
from chat.interview.outbound.mail import _body
from chat.interview.outbound.payload import describe
from chat.interview.respondent import admission, commands
from chat.testing import ToolUse
from tests.interview.workspace.conftest import everything
from tests.support.talk import publish_journey
from tests.web.views.people import guest, signed_in

QUESTIONS = [
    {"key": "warning", "type": "notice", "text": {"en": "Call 112.", "es": "Llame al 112."}},
    {
        "key": "sleep",
        "type": "choice",
        "question": {"en": "How do you sleep?", "es": "¿Cómo duerme?"},
        "options": [{"en": "Well", "es": "Bien"}, {"en": "Badly", "es": "Mal"}],
    },
    {"key": "rent", "type": "number", "question": {"en": "Your rent?", "es": "¿Su alquiler?"}},
    {"key": "smokes", "type": "yes_no", "question": {"en": "Do you smoke?", "es": "¿Fuma?"}},
]
WORDS = {
    "format": 2,
    "title": {"en": "New patient", "es": "Paciente nuevo", "ar": "مريض جديد"},
    "greeting": {"en": "Welcome.", "es": "Bienvenido."},
}


def in_spanish(text):
    with translation.override("es"):
        translated = translation.gettext(text)
    assert translated != text
    return translated


@pytest.fixture
def spanish(start_journey):
    with translation.override("es-mx"):
        return start_journey(*QUESTIONS, **WORDS)


def switch(talk, language):
    commands.choose_language(talk.visitor, talk.id, language=language)
    talk.run()


@pytest.mark.parametrize(
    ("query", "browser", "chosen"),
    [
        ("?lang=ar", "es", "ar"),
        ("?lang=ES", "", "es"),
        ("?lang=xx", "fr,es-AR;q=0.5", "es"),
        ("", "fr", "en"),
    ],
)
def test_a_person_gets_the_links_language_or_else_the_browsers(transactional_db, query, browser, chosen):
    publish_journey(*QUESTIONS, **WORDS)
    person = guest()
    person.client.defaults["HTTP_ACCEPT_LANGUAGE"] = browser
    page = person.get(f"/j/test/{query}").text
    assert f'<html lang="{chosen}"' in page and f'<h1 dir="auto">{WORDS["title"][chosen]}' in page
    assert ('dir="rtl"' in page) == (chosen == "ar")
    person.post(f"/j/test/{query}")
    assert (Interview.objects.get().language, Conversation.objects.get().title) == (
        chosen,
        WORDS["title"][chosen],
    )


def test_a_journey_that_names_no_language_is_in_the_sites(transactional_db):
    publish_journey({"key": "name", "question": "Name?"})
    assert '<html lang="en"' in guest().get("/j/test/?lang=es").text


def test_consent_counts_for_the_words_that_were_shown(transactional_db):
    publish_journey(*QUESTIONS, **WORDS, consent={"en": "I agree.", "es": "Acepto."})
    person = guest()
    english, spanish = (
        re.search(r'name="consent" value="(\w+)"', person.get(f"/j/test/?lang={code}").text)[1]
        for code in ("en", "es")
    )
    assert person.post("/j/test/?lang=es", consent=english).status_code == 422
    assert person.post("/j/test/?lang=es", consent=spanish).status_code == 302


def test_values_and_what_staff_read_are_the_same_in_every_language(spanish):
    spanish.say("mal")
    spanish.say("1.200,50")
    spanish.say("sí")
    spanish.confirm()
    interview = Interview.objects.get()
    assert spanish.answers == {"sleep": "Badly", "rent": 1200.5, "smokes": True}
    assert (
        describe(interview)["language"] == "es" and describe(interview)["answers"]["sleep"]["said"] == "mal"
    )
    assert "Badly,1200.5,Yes" in "".join(export_csv(everything()))
    assert "Badly" in _body(interview) and "badly" in interview.search_text and "mal" in interview.search_text
    page = signed_in(is_staff=True, is_superuser=True).get(f"/manage/test/inbox/{interview.pk}/").text
    for words in ["How do you sleep?", "Badly", "1200.5", "Spanish", ">mal<", "¿Cómo duerme?"]:
        assert words in page


def test_staff_correct_an_answer_in_their_own_language(spanish):
    commands.correct_as_staff(spanish.id, key="sleep", text="well")
    commands.correct_as_staff(spanish.id, key="rent", text="1,200")
    assert spanish.answers == {"sleep": "Well", "rent": 1200}


def test_a_switch_keeps_the_answers_and_asks_the_open_question_again(spanish):
    spanish.tap("Bien")
    switch(spanish, "en")
    assert [card.input["question"] for card in spanish.cards] == ["Your rent?"]
    assert [(row.shown, row.answer.said) for row in spanish.sheet.settled] == [("Well", "Bien")]
    spanish.say("1,200")
    assert spanish.answers == {"sleep": "Well", "rent": 1200}


def test_a_switch_before_the_first_answer_repeats_the_greeting_and_the_notices(spanish):
    switch(spanish, "en")
    [card] = spanish.cards
    assert (card.input["lead"], card.input["notices"][0]["text"]) == ("Welcome.", "Call 112.")
    with pytest.raises(Refusal, match="does not come in"):
        switch(spanish, "fr")


def test_dialogs_and_refusals_are_in_the_conversations_language(transactional_db):
    publish_journey(*QUESTIONS, **WORDS)
    person = guest()
    address = person.post("/j/test/?lang=es").url
    assert in_spanish("Erase this interview?") in person.get(f"{address}erase/", htmx=True).text
    assert in_spanish("Type a message first.") in person.post(f"{address}messages/", text="", htmx=True).text
    assert in_spanish("It is erased") in person.post(f"{address}erase/").text


def test_the_model_is_told_the_language_and_can_follow_the_person(claude, spanish):
    claude.add(ToolUse("switchLanguage", {"language": "en"}), ToolUse("askUser", {"fieldName": "sleep"}))
    spanish.say("Could we do this in English, please?")
    assert "Write in Spanish" in claude.prompts[0].instructions
    assert spanish.conversation.language == "en" and [card.input["question"] for card in spanish.cards] == [
        "How do you sleep?"
    ]


def test_a_projects_code_can_name_the_language(transactional_db):
    publish_journey(*QUESTIONS, **WORDS)
    assert Interview.objects.get(pk=journeys.start("test", language="es").id).language == "es"
    assert Interview.objects.get(pk=journeys.start("test", language="fr").id).language == "en"


def test_what_staff_prefilled_is_read_in_their_language(transactional_db):
    journey = publish_journey(*QUESTIONS, **WORDS).journey
    secret = admission.create_link(
        journey, label="A", prefill={"rent": "1,200", "sleep": "Badly"}, expires_at=None
    )
    guest().post(f"/j/test/for/{secret}/?lang=es")
    assert dict(Interview.objects.get().answers.values_list("key", "value")) == {
        "rent": 1200,
        "sleep": "Badly",
    }


def test_logic_that_reads_a_label_takes_the_same_route_in_every_language(start_journey):
    why = {"key": "why", "question": "Why {sleep}?", "when": "label({sleep}) = 'Badly'"}
    with translation.override("es"):
        talk = start_journey(
            {**QUESTIONS[1], "filter": "option.label != 'Well'", "other": False}, why, **WORDS
        )
    assert [one["label"] for one in talk.cards[0].input["options"]] == ["Mal"]
    talk.tap("Mal")
    assert talk.cards[0].input["question"] == "Why Mal?"


def test_the_name_of_another_language_is_only_offered_as_an_answer(start_journey):
    talk = start_journey({"key": "name", "question": "Name?"}, **WORDS)
    talk.say("español")
    assert talk.answers == {} and talk.offered == ["español"] and "globe" in talk.cards[0].input["lead"]
