from dataclasses import replace
from functools import partial

import pytest
from django.contrib.auth.models import Group

from chat.engine.errors import Conflict, NotFound
from chat.testing import Hold, Turn
from tests.engine.workshop import at_once, post, saved, use
from tests.support.interviewer import card


@pytest.fixture(autouse=True)
def _rows(talk):
    Group.objects.bulk_create([Group(name="one"), Group(name="two")])


def results(claude):
    return [result.text for result in claude.prompts[-1].results]


def test_a_gated_tool_waits_for_a_yes_and_records_who_gave_it(talk, claude, agent):
    claude.add(use("remove", "one", confirmed=True), "Removed.")
    talk.say("Remove one")
    [asked] = talk.approvals
    assert (asked.approval["summary"], asked.input, talk.ending, agent.done) == (
        "Remove one?",
        {"name": "one"},
        "waiting",
        [],
    )
    talk.approve()
    [call] = talk.calls
    assert (call.state, call.approval["by"], saved()) == ("output-available", "member", ["two"])
    assert call.as_call().approval.decided_at <= call.ended_at and talk.shown[-1] == "Removed."


def test_the_gate_can_depend_on_the_input(talk, claude, agent):
    claude.add(use("remove", "scratch"), "Gone.")
    talk.say("Tidy up")
    assert agent.done == ["remove scratch"]


def test_approving_from_many_tabs_at_once_and_again_later_runs_it_once(talk, claude, agent):
    claude.add(use("remove", "one"), "Removed.")
    talk.say("Remove one")
    approve = partial(talk.decide, True, talk.approvals[0])
    assert at_once([approve] * 8) == [None] * 8
    talk.run()
    approve()
    assert (agent.done, talk.conversation.runs.count(), talk.conversation.active_run) == (
        ["remove one"],
        2,
        None,
    )
    with pytest.raises(Conflict):
        talk.decide(False, talk.calls[0])


def test_one_is_allowed_and_runs_at_once_and_another_is_denied_with_a_reason(talk, claude):
    claude.add(Turn(use("remove", "one"), use("remove", "two")), "One is gone.")
    talk.say("Remove both")
    talk.approve()
    assert (saved(), len(claude.requests), talk.ending) == (["two"], 1, "waiting")
    talk.deny("We still need it")
    assert results(claude) == [
        '{"removed": "one"}',
        'Not run: the person denied it. Their reason: "We still need it"',
    ]
    assert (saved(), talk.calls[1].state) == (["two"], "output-denied")


def test_typing_closes_a_card_and_an_approval_with_the_text_and_the_tool_never_runs(talk, claude, agent):
    claude.add(Turn(card(), use("remove", "one")), "As you like.")
    talk.say("Go")
    [asked] = talk.approvals
    talk.send("yes, do it")
    assert [(call.state, call.cause) for call in talk.calls] == [
        ("output-available", "typed-past"),
        ("output-denied", "typed-past"),
    ]
    with pytest.raises(Conflict):
        talk.decide(True, asked)
    talk.run()
    assert (agent.done, claude.prompts[-1].said) == ([], ["yes, do it"])


def test_a_message_that_was_waiting_is_no_yes_to_a_newer_approval(talk, claude, agent):
    hold = Hold()
    claude.add(Turn(hold, use("remove", "one")), "Fine.")
    talk.send("Remove one")
    worker = talk.start_worker()
    hold.reached.wait()
    talk.send("Yes")
    hold.release()
    worker.finish()
    talk.run()
    assert (talk.calls[0].cause, agent.done) == ("not-seen", [])


def test_an_approval_whose_target_has_changed_is_refused(talk, claude, member):
    claude.add(use("remove", "one"), "It changed.")
    talk.say("Remove one")
    member.groups.add(Group.objects.get(name="one"))
    talk.approve()
    assert (talk.calls[0].cause, saved()) == ("stale", ["one", "two"])


def test_permission_is_checked_when_the_tool_is_about_to_run(talk, claude, member):
    claude.add(use("remove", "one"), "Not allowed.")
    talk.say("Remove one")
    talk.decide(True)
    type(member).objects.update(is_active=False)
    talk.run()
    assert (talk.calls[0].cause, saved()) == ("not-allowed", ["one", "two"])


def test_stop_after_a_yes_keeps_the_tool_from_starting(talk, claude, agent):
    claude.add(use("remove", "one"), "Where were we?")
    talk.say("Remove one")
    talk.decide(True)
    talk.stop()
    talk.run()
    talk.say("Hello?")
    assert (talk.calls[0].cause, agent.done) == ("interrupted", [])


def test_an_approved_tool_with_outside_effects_is_not_repeated_after_a_crash(talk, claude, agent):
    agent.tools, agent.hold = [replace(post, needs_approval=True)], Hold()
    claude.add(use("post"), "I cannot tell.")
    talk.say("Post it")
    talk.decide(True)
    worker = talk.start_worker()
    agent.hold.reached.wait()
    worker.cancel()
    talk.run()
    assert (talk.calls[0].cause, agent.done) == ("outcome-unknown", ["it"])


def test_an_approval_on_an_abandoned_branch_cannot_be_given(talk, claude):
    claude.add(use("remove", "one"), "Never mind.")
    talk.say("Remove one")
    [asked] = talk.approvals
    talk.regenerate(asked.message)
    talk.run()
    with pytest.raises(Conflict):
        talk.decide(True, asked)


def test_a_card_that_is_no_approval_cannot_be_decided(talk, claude):
    claude.add(card())
    talk.say("Ask me")

    with pytest.raises(NotFound):
        talk.decide(True, call=talk.cards[0])
