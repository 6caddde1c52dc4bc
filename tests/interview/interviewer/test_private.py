"""No request to a model, span or email holds a private answer, whichever way it was given or used."""

import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from chat.engine.agents.registry import agents
from chat.interview.analysis import control
from chat.interview.analysis.jobs import analyse
from chat.interview.answers.privacy import private_names
from chat.interview.definitions.validation import check
from chat.interview.models import Interview, Journey
from chat.interview.outbound.mail import send_notification
from chat.interview.outbound.payload import describe
from chat.interview.outbound.slack import interview_message
from chat.interview.outbound.staff_text import paragraphs_of
from chat.interview.reports.writer import write_report
from chat.interview.respondent.mail.commands import _letter
from chat.interview.results import find_results, read_result
from chat.interview.workspace.asking.scope import Scope
from chat.testing import ToolUse, Turn
from tests.support.analyst import analyst
from tests.support.interviewer import card, interviewer, record
from tests.support.jobs import work_once
from tests.support.sheets import ask
from tests.support.talk import publish_journey

NAME, AGE = ask("name"), ask("age", "number")
POLICY = ask("policy", question="Your zebrainsure number?", label="Policy code", private=True)
STATUS = ask("status", "choice", options=["Zebra positive", "Zebra negative"], private=True)
FORM = [
    NAME,
    {**POLICY, "probe": {"goal": "Who issued it", "ask": ["Who issued it?"]}},
    AGE,
    STATUS,
    {"key": "joined", "type": "computed", "value": "join('-', {policy}, {status})"},
    {
        "key": "flag",
        "type": "alert",
        "label": "Zebra flag",
        "when": "{status} = 'Zebra positive'",
        "text": "Zebra!",
    },
    ask("sure", "yes_no", question="Is {joined} right?"),
    ask("scan", "file", accept=["text"], private=True),
    ask("town"),
    {"key": "bye", "type": "notice", "text": "We have {policy}."},
]
REPORT = {"title": "Plan", "sections": [{"title": "Next"}]}


def leaks(sent):
    return [word for word in json.dumps(sent, default=str).split() if "zebra" in word.lower()]


def test_a_whole_interview_gives_nothing_away_by_any_route(
    claude, start_journey, start_chat, member, settings, spans, mailbox
):
    settings.JOURNEY_TELEMETRY = "content"
    claude.add(interviewer)
    talk = start_journey(*FORM, report=REPORT, files=True)
    Journey.objects.update(notify="desk@example.org")
    talk.say("Acme")
    talk.say("why do you want my zebra number?")
    talk.say("ZEBRA1")
    talk.undo("policy")
    talk.tap(text="ZEBRA2")
    talk.say("Zebra Mutual")
    talk.say("Policy code: ZEBRA3")
    talk.undo("policy")
    talk.say("41")
    talk.tap("Zebra positive")
    talk.say("yes")
    talk.send("", files=[SimpleUploadedFile("zebra.txt", b"A zebra's scan.")])
    talk.run()
    talk.say("Oslo, by the park")
    talk.correct("policy", text="ZEBRA4")
    talk.say("oh, and my policy code is really ZEBRA5")
    talk.tap(button="0")
    talk.confirm()
    work_once(talk.loop, write_report)
    work_once(talk.loop, send_notification)
    claude.add(analyst)
    for question in ("", "town"):  # The summaries, and a question's themes.
        control.start(control.analysis_of(Journey.objects.get(), question))
    work_once(talk.loop, analyse)
    member.is_staff = member.is_superuser = True
    member.save()
    claude.add(ToolUse("find_interviews", {}), ToolUse("read_interview", {"id": str(talk.id)}), "Read.")
    start_chat("editor").say("Read the latest.")
    readings = (
        ToolUse("read_one_interview", {"id": str(talk.id)}),
        ToolUse("read_themes", {"question": "town"}),
    )
    claude.add(Turn(*readings), "Read.")
    scope = Scope(Journey.objects.get().pk)
    asking = start_chat(
        "ask-your-results", options={"journey": scope.journey.pk, "private": sorted(scope.private)}
    )
    asking.say("What did they say?")
    assert "Oslo" in asking.calls[0].for_model
    quotes = [(one["question"], one["said"]) for one in asking.calls[1].output["quotes"]]
    assert quotes == [("Hard to park", "Oslo, by the park")]

    interview = talk.conversation.interview
    stored = describe(interview)["answers"]
    assert (
        "ZEBRA5" in stored["policy"]["value"] and stored["policy"]["follow_ups"][0]["said"] == "Zebra Mutual"
    )
    assert stored["scan"]["value"]["name"] == "zebra.txt" and interview.reports.get().status == "done"
    assert [finding.outcome for finding in interview.findings.all()] == ["read", "read"]
    for sent in [
        claude.requests,
        [dict(span.attributes) for span in spans()],
        [message.get_content() for _to, message in mailbox.received],
        _letter(interview, "copy", "", "").as_email(),
        interview_message(interview, is_correction=False),
    ]:
        assert "Oslo" in json.dumps(sent, default=str)
        assert leaks(sent) == []


def test_the_first_question_can_be_private(claude, start_journey):
    claude.add(interviewer)
    talk = start_journey(POLICY, NAME, AGE)
    assert talk.cards[0].input["private"]
    talk.tap(text="ZEBRA1")
    talk.say("Acme")
    assert talk.answers == {"policy": "ZEBRA1", "name": "Acme"}
    assert len(claude.requests) == 2 and leaks(claude.requests) == []


def test_a_second_message_sent_before_the_reply_is_private_too(claude, start_journey):
    claude.add(interviewer)
    talk = start_journey(POLICY, AGE, NAME)
    talk.answer(text="ZEBRA1")
    talk.send("with a dash after zebra")
    talk.run()
    talk.say("41")
    assert claude.requests and leaks(claude.requests) == []


def test_private_words_become_another_answer_only_by_a_tap_and_without_the_rest(claude, start_journey):
    claude.add(interviewer)
    talk = start_journey(AGE, POLICY)
    talk.tap(text="40")
    talk.say("Age: 41")
    assert (talk.answers, talk.offered[0]) == ({"age": 40}, "Change Age to 41")
    talk.tap(button="0")
    assert list(talk.conversation.interview.answers.values_list("value", "said")) == [(41, "")]


def test_a_crash_does_not_hand_a_private_message_to_the_model(claude, start_journey, monkeypatch):
    claude.add(interviewer)
    talk = start_journey(POLICY, AGE, NAME)
    with monkeypatch.context() as patch:
        patch.setattr(type(agents()["interview"]), "before_step", lambda *arguments: 1 / 0)
        talk.say("ZEBRA1")
    talk.resume()
    talk.run()
    talk.tap(text="ZEBRA1")
    assert claude.requests and leaks(claude.requests) == []


def test_a_summary_of_older_turns_keeps_its_place(claude, start_journey, monkeypatch):
    claude.add(
        lambda prompt: (
            "So far, so good." if prompt.instructions.startswith("Summarise") else interviewer(prompt)
        )
    )
    talk = start_journey(ask("first"), POLICY, NAME, ask("town"))
    for text in ["One", "ZEBRA1"]:
        talk.say(text)
    monkeypatch.setattr(type(agents()["interview"]), "context_budget", 10)
    talk.say("Acme")
    # It ends at the last message that the model saw, which is before the private card and its answer.
    private_answer = talk.conversation.messages.get(text="ZEBRA1")
    assert talk.conversation.summaries.get().through.depth == private_answer.depth - 2
    talk.say("Oslo")
    assert talk.sheet.is_complete
    assert leaks(claude.requests) == []


def test_a_model_can_neither_ask_nor_record_nor_confirm_a_guess_at_one(claude, start_journey):
    talk = start_journey(POLICY, NAME, STATUS, AGE)
    claude.add(card("status", "Tell me?"), record(next="name", say="Name?"))
    talk.tap(text="ZEBRA1")
    claude.add(Turn(record(("name", "ZEBRA1"), ("status", "Acme", "Zebra positive"))), record(say="Thanks."))
    talk.say("Acme")
    assert talk.answers == {"policy": "ZEBRA1", "name": "Acme"}
    assert "Tell me?" not in talk.html


def test_making_a_question_private_covers_the_answers_that_it_already_has(start_journey):
    double = {"key": "double", "type": "computed", "value": "join('-', {policy}, {policy})"}
    talk = start_journey(NAME, {**POLICY, "private": False}, double)
    talk.say("Acme")
    talk.say("ZEBRA1")
    talk.confirm()
    assert len(find_results("zebra1")) == 1
    # It is made private, then deleted, and then asked openly again.
    for questions in [(NAME, POLICY), (NAME,), (NAME, {**POLICY, "private": False})]:
        publish_journey(*questions)
        result = read_result(talk.id)
        assert (leaks(result.answers), result.values["policy"]) == ([], "ZEBRA1")
        assert (find_results("zebra1"), len(find_results("acme"))) == ([], 1)
        assert Scope(Journey.objects.get().pk).private == {"policy", "double"}
    assert not private_names(Journey.objects.get().published)


@pytest.mark.parametrize(
    ("item", "is_private"),
    [
        (ask("it", question="Why {pets[0].chip}?"), True),
        (ask("it", check="{it} != {policy}"), True),
        (ask("it", "choice", options=["A", "B"], filter="option.label != {policy}"), True),
        ({"key": "it", "type": "computed", "value": "count({pets})"}, True),
        ({"key": "it", "type": "computed", "value": "1", "when": "{policy} = 'A'"}, True),
        ({"key": "it", "type": "ending", "when": "{policy} = 'A'"}, True),
        (ask("it", question="Why {pets[0].name}?"), False),
        (ask("it", when="{policy} = 'A'"), False),
    ],
)
def test_what_uses_a_private_answer_is_private(item, is_private):
    pets = ask("pets", "group", repeat={}, questions=[NAME, ask("chip", private=True)])
    spec = check({"format": 2, "slug": "a", "title": "A", "questions": [POLICY, pets, item]})
    assert ("it" in spec.outline.private) is is_private


def test_mail_loses_a_follow_ups_wording_once_an_answer_that_it_may_echo_is_private(start_journey, claude):
    def mailed():
        interview = Interview.objects.get()
        copy = _letter(interview, "copy", "", "").as_email()
        sent = paragraphs_of(interview), copy, interview_message(interview, is_correction=False)
        return [("Your Zebrazol?" in str(one), "The desk was empty" in str(one)) for one in sent]

    story = ask("story", "long_text", probe={"goal": "Why", "max": 1})
    talk = start_journey(ask("drug"), story)
    claude.add(record(("drug", "Zebrazol"), next="story", say="How was it?"))
    talk.say("Zebrazol")
    claude.add(record(("story", "Very slow service"), next="story~1", say="Your Zebrazol?"))
    talk.say("Very slow service")
    claude.add(record(("story~1", "The desk was empty"), say="Thanks."))
    talk.say("The desk was empty")
    talk.confirm()
    assert mailed() == [(True, True)] * 3
    publish_journey(ask("drug", private=True), story)
    assert mailed() == [(False, True)] * 3


def test_an_interview_whose_answer_was_made_private_goes_on_with_no_model(claude, start_journey):
    questions = [ask("drug"), ask("town"), ask("age", "number")]
    claude.add(interviewer)
    talk = start_journey(*questions)
    talk.say("Methadone")
    publish_journey({**questions[0], "private": True}, *questions[1:])

    talk.say("Leeds")

    assert (talk.answers, len(claude.requests)) == ({"drug": "Methadone", "town": "Leeds"}, 1)
