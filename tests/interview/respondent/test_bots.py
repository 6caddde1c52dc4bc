"""A start with no sign of a person stays out of the results, and is cleaned up."""

import re
from datetime import timedelta

import pytest
from django.utils import timezone

from chat.interview import journeys
from chat.interview.answers.erasure import erase_expired
from chat.interview.models import Answer, Interview, Journey
from chat.interview.respondent import admission, commands
from chat.models import Conversation, Run
from tests.support.talk import Talk, publish_journey
from tests.web.views.people import Person, signed_in

COLOUR = {"key": "colour", "type": "choice", "question": "Which colour?", "options": ["Red", "Blue"]}


@pytest.fixture(autouse=True)
def journey(transactional_db):
    return publish_journey(COLOUR, {"key": "why", "question": "Why?"}).journey


def post_the_form(person, path="/j/test/"):
    key = re.search(r'name="key" value="(\w+)"', person.get(path).text)[1]
    return Conversation.objects.get(pk=person.post(path, key=key)["Location"].split("/")[2])


@pytest.mark.filterwarnings("ignore:StreamingHttpResponse must consume")
def test_a_bot_that_posts_the_start_form_costs_no_model_call_and_is_in_no_result(claude, journey):
    bot, operator = Person(), signed_in(is_staff=True, is_superuser=True)
    conversation = post_the_form(bot)
    assert "Which colour?" in bot.get(conversation.get_absolute_url()).text
    person = journeys.start("test")

    assert not Run.objects.exists() and claude.requests == []
    for page in ["inbox/", "answers.csv", "answers.json"]:
        text = b"".join(operator.get(f"/manage/test/{page}")).decode()
        assert str(person.id) in text and str(conversation.pk) not in text, page
    assert dict(operator.get("/manage/").context["rows"])[journey]["started"] == 1
    assert journey.interviews.count() == 1  # What the findings and the API's list read.


def test_the_first_answer_puts_it_in_the_results_and_the_findings(worker_loop, journey):
    for act in [lambda talk: talk.answer("Red"), lambda talk: talk.say("Red")]:
        person = Person()
        conversation = post_the_form(person)
        act(Talk(worker_loop, person.visitor, conversation))
        assert journey.interviews.filter(pk=conversation.pk).exists()
        assert Answer.objects.get(interview=conversation.pk).counted_in == journey


def test_the_journeys_spending_cap_covers_the_first_message(worker_loop, claude, settings):
    settings.JOURNEY_JOURNEY_TOKENS = 1
    person = Person()
    conversation = post_the_form(person)
    Talk(worker_loop, person.visitor, conversation).say("Red, I think")
    assert claude.requests == [] and Interview.objects.get().guided == "limit"


def test_an_account_or_a_personal_link_is_sign_enough(journey):
    secret = admission.create_link(journey, label="Ann", prefill={}, expires_at=None)
    post_the_form(signed_in())
    post_the_form(Person(), f"/j/test/for/{secret}/")
    assert journey.interviews.count() == 2


def test_one_that_waits_can_be_resumed_and_is_erased_with_the_persons_others():
    person = Person()
    first, second = post_the_form(person), post_the_form(person)
    assert second.get_absolute_url() in person.get("/j/test/").text
    person.post(f"{first.get_absolute_url()}erase/")
    assert not Conversation.objects.exists()


def test_what_a_bot_left_is_erased_after_a_day(worker_loop):
    looker, writer = Person(), Person()
    _bot, looked, wrote = post_the_form(Person()), post_the_form(looker), post_the_form(writer)
    commands.note_presence(looker.visitor, looked.pk)
    Talk(worker_loop, writer.visitor, wrote).send("Red")  # No worker has read it.
    Conversation.objects.update(updated_at=timezone.now() - timedelta(hours=25))
    recent = post_the_form(Person())

    assert erase_expired() == 1
    assert set(Conversation.objects.all()) == {looked, wrote, recent}


def test_bots_do_not_keep_a_journey_from_being_deleted():
    post_the_form(Person())
    signed_in(is_staff=True, is_superuser=True).post("/manage/test/settings/delete/", sure="yes")
    assert not Journey.objects.filter(slug="test").exists() and not Conversation.objects.exists()
