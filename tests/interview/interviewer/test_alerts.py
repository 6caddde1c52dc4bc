import json

import pytest

from chat.interview.definitions.errors import InvalidJourney
from chat.interview.definitions.validation import check
from chat.interview.models import Journey, Role
from chat.interview.outbound.alert_mail import send_alert
from chat.interview.outbound.webhooks import deliver
from chat.interview.respondent.commands import note_presence, start_interview
from chat.testing import ToolUse, Turn
from tests.interview.workspace.conftest import page_of
from tests.support.interviewer import record
from tests.support.jobs import queued, work_once
from tests.support.sheets import ask
from tests.support.talk import new_guest, publish_journey
from tests.web.views.people import signed_in

MESSAGE = "Please call 112 now."
PAIN, STORY, AGE = ask("pain", "scale", min=0, max=10), ask("story", "long_text"), ask("age", "number")
SEVERE = {"key": "severe", "type": "alert", "label": "Severe pain", "when": "{pain} >= 9", "text": MESSAGE}
CHEST = {"key": "chest", "type": "alert", "watch": "Chest pain", "text": MESSAGE}


@pytest.fixture
def start(start_journey):
    def start(*questions, **settings):
        talk = start_journey(*questions, **settings)
        Journey.objects.update(notify="desk@example.org")
        return talk

    return start


def times_shown(talk):
    shown = [part for call in talk.calls for part in (call.input, call.output) if isinstance(part, dict)]
    return sum(notice["text"] == MESSAGE for part in shown for notice in part.get("notices", ()))


def test_a_condition_shows_its_message_at_once_and_tells_staff_once(start, mailbox, endpoint, settings):
    settings.JOURNEY_ALLOW_PRIVATE_WEBHOOKS = True
    talk = start(PAIN, STORY, AGE, SEVERE)
    Journey.objects.get().webhooks.create(url=endpoint.url)
    talk.tap("9")
    assert talk.cards[0].input["notices"][0]["text"] == MESSAGE
    for value in ("2", "10"):
        talk.correct("pain", selected=value)
        talk.run()
    talk.say("It began on Monday")
    work_once(talk.loop, send_alert)
    work_once(talk.loop, deliver)

    assert times_shown(talk) == 1
    [(_to, mail)], [(body, _headers)] = mailbox.received, endpoint.received
    assert mail["Subject"] == "Alert: A test"
    assert "Severe pain" in mail.get_content() and str(talk.id) in mail.get_content()
    event = json.loads(body)
    assert (event["type"], event["data"]["status"]) == ("interview.alert", "in_progress")
    assert event["data"]["alert"]["key"] == "severe"


@pytest.mark.parametrize("others", [[], [{"key": "end", "type": "ending"}, AGE], [AGE]])
def test_it_waits_for_no_model_and_no_ending_comes_before_it(claude, start, others):
    talk = start(PAIN, *others, SEVERE)
    talk.tap("10")
    assert (times_shown(talk), len(queued(send_alert)), claude.requests) == (1, 1, [])


def test_a_typed_answer_that_the_model_records_raises_it(claude, start):
    claude.add(record(("pain", "nine", 9), next="age", say="Your age?"))
    talk = start(SEVERE, PAIN, AGE)
    talk.say("nine")
    assert (times_shown(talk), len(queued(send_alert))) == (1, 1)


def test_an_edit_after_confirm_raises_it_beside_the_correction(start, endpoint, settings):
    settings.JOURNEY_ALLOW_PRIVATE_WEBHOOKS = True
    talk = start(PAIN, SEVERE)
    talk.tap("1")
    talk.confirm()
    webhook = Journey.objects.get().webhooks.create(url=endpoint.url)
    assert (times_shown(talk), queued(send_alert)) == (0, [])
    talk.correct("pain", selected="9")
    talk.run()
    assert times_shown(talk) == 1
    assert {one.event for one in webhook.deliveries.all()} == {"interview.alert", "interview.corrected"}


@pytest.mark.parametrize(("cited", "kept"), [("my chest is tight", "my chest is tight"), ("I am dying", "")])
def test_the_model_raises_what_it_watches_for_and_staff_see_only_real_words(claude, start, cited, kept):
    raising = ToolUse("raiseAlert", {"key": "chest", "said": cited})
    claude.add(Turn(raising, raising, record(next="age", say="Your age?")))
    talk = start(STORY, AGE, CHEST, pace="quick")
    talk.tap(text="Since noon my chest is tight")
    assert "Chest pain" in claude.prompts[0].instructions
    assert (times_shown(talk), len(queued(send_alert))) == (1, 1)
    assert talk.conversation.interview.alerts["chest"]["said"] == kept


def test_the_model_reads_the_last_card_too_and_can_raise_only_what_it_watches_for(claude, start):
    talk = start(PAIN, STORY, CHEST, SEVERE)
    claude.add(
        record(next="story", say="Tell me?"), ToolUse("raiseAlert", {"key": "severe"}), record(say="Bye.")
    )
    talk.tap("1")
    talk.tap(text="All is well")
    assert (claude.unplayed, talk.conversation.interview.alerts) == (0, {})


def test_with_no_address_the_owners_are_told_and_a_private_cause_is_not_named(start_journey, member, mailbox):
    member.email = "owner@example.org"
    member.save()
    talk = start_journey({**PAIN, "private": True}, SEVERE)
    Journey.objects.get().members.create(user=member, role=Role.OWNER)
    talk.tap("9")
    work_once(talk.loop, send_alert)
    assert mailbox.addresses == ["owner@example.org"]
    assert "Severe" not in mailbox.received[0][1].get_content()


def test_the_workspace_shows_it_and_an_email_that_failed(start, mailbox):
    mailbox.refusals["desk@example.org"] = ["550 No such user"]
    calm, talk = start(PAIN, AGE, SEVERE), start(PAIN, AGE, SEVERE)
    calm.tap("1")
    talk.tap("9")
    work_once(talk.loop, send_alert)
    operator, journey = signed_in(is_staff=True, is_superuser=True), Journey.objects.get()

    listed = operator.get(page_of(journey, "inbox/?alert=*")).text
    assert str(talk.id) in listed and str(calm.id) not in listed
    assert "Alert: Severe pain" in operator.get(page_of(journey, f"inbox/{talk.id}/")).text
    assert "550 No such user" in operator.get(page_of(journey, "deliveries/")).text
    operator.post(page_of(journey, "deliveries/"), replay="alerts")
    work_once(talk.loop, send_alert)
    assert mailbox.addresses == ["desk@example.org"]


def test_one_that_could_never_be_raised_is_refused():
    with pytest.raises(InvalidJourney, match="Give it a condition"):
        check({"slug": "a", "title": "A", "questions": [PAIN, {**CHEST, "watch": ""}]})


def test_one_that_prefilled_answers_call_for_is_raised_at_the_start(transactional_db):
    version = publish_journey(PAIN, SEVERE)
    Journey.objects.update(notify="desk@example.org")
    conversation = start_interview(new_guest(), version=version, prefill={"pain": "10"})
    assert (list(conversation.interview.alerts), len(queued(send_alert))) == (["severe"], 1)


def test_one_that_a_link_calls_for_waits_for_a_sign_of_a_person(transactional_db):
    version, guest = publish_journey(PAIN, {**SEVERE, "when": "{ward} = 'x'"}, hidden=["ward"]), new_guest()
    Journey.objects.update(notify="desk@example.org")
    conversation = start_interview(guest, version=version, hidden={"ward": "x"}, waits=True)
    assert not queued(send_alert)
    for _ in range(2):
        note_presence(guest, conversation.pk)
    assert len(queued(send_alert)) == 1
