"""An agent with `calls_in_order`. `remove` needs approval, and `save` and `fetch` do not."""

import pytest
from django.contrib.auth.models import Group

from chat.testing import Turn
from tests.engine.workshop import Stepper, saved, use
from tests.support.interviewer import card
from tests.web.views.people import Person, signed_in

STEP = Turn(use("save", "before"), use("remove", "one"), use("save", "after"))


@pytest.fixture(autouse=True)
def _in_order(talk, agent):
    agent.calls_in_order = True
    Group.objects.bulk_create([Group(name="one"), Group(name="two")])


@pytest.fixture
def asked(talk, claude):
    claude.add(STEP, "Noted.")
    talk.say("Go")
    return talk


def causes(talk):
    return [call.cause for call in talk.calls]


def page(talk):
    return Person(talk.visitor.user).get(f"/c/{talk.id}/").text


def test_without_the_attribute_a_call_runs_ahead_of_an_approval(talk, claude, agent):
    del agent.calls_in_order
    claude.add(STEP)
    talk.say("Go")
    assert saved() == ["one", "two", "before", "after"]
    assert "waits for" not in page(talk)


def test_a_call_behind_an_approval_waits_and_runs_after_the_yes(asked, claude):
    assert (saved(), asked.ending) == (["one", "two", "before"], "waiting")
    assert "save waits for the call above" in page(asked)
    in_the_admin = signed_in(is_staff=True, is_superuser=True).get(
        f"/admin/chat/conversation/{asked.id}/change/"
    )
    assert "Waiting for an earlier call" in in_the_admin.text
    asked.approve()
    assert (saved(), asked.shown[-1], len(claude.requests)) == (["two", "before", "after"], "Noted.", 2)
    assert "waits for" not in page(asked)


def test_after_a_denial_it_does_not_run_and_the_model_is_told(asked, claude):
    asked.deny()
    told = claude.prompts[-1].results[2]
    assert saved() == ["one", "two", "before"]
    assert told.is_error and told.text.startswith("Not run: an earlier call")
    assert "save was not run" in page(asked)


def test_typing_past_the_approval_keeps_it_from_running(asked, claude):
    asked.say("Wait")
    assert (causes(asked), saved()) == (["", "typed-past", "skipped"], ["one", "two", "before"])
    assert (len(claude.prompts[-1].results), claude.prompts[-1].said) == (3, ["Wait"])


def test_a_yes_that_came_too_late_keeps_it_from_running(asked, member):
    member.groups.add(Group.objects.get(name="one"))
    asked.approve()
    assert (causes(asked), saved()) == (["", "stale", "skipped"], ["one", "two", "before"])


@pytest.mark.parametrize("approved", [True, False])
def test_stop_after_the_decision_keeps_it_from_running(asked, claude, approved):
    asked.decide(approved)
    asked.stop()
    asked.run()
    asked.resume()
    asked.run()
    assert (saved(), len(claude.prompts[-1].results)) == (["one", "two", "before"], 3)


@pytest.mark.parametrize(
    ("approved", "left"), [(True, ["two", "before", "after"]), (False, ["one", "two", "before"])]
)
def test_the_order_holds_when_a_worker_dies_at_every_commit(talk, claude, approved, left):
    def work():
        while talk.conversation.active_run and not talk.conversation.messages.filter(depth=2).exists():
            worker = Stepper(talk)
            worker.step()
            if not worker.is_over:
                worker.kill("after")

    claude.add(STEP, "Noted.")
    talk.send("Go")
    work()
    assert saved() == ["one", "two", "before"]
    talk.decide(approved)
    work()
    talk.run()
    assert (saved(), talk.shown[-1]) == (left, "Noted.")


def test_approvals_are_asked_one_at_a_time(talk, claude, agent):
    claude.add(Turn(use("remove", "one"), use("fetch"), use("remove", "two"), use("fetch", "last")), "Noted.")
    talk.say("Go")
    assert (len(talk.approvals), agent.done) == (1, [])
    talk.approve()
    assert (len(talk.approvals), agent.done, talk.ending) == (1, ["remove one", "it"], "waiting")
    talk.deny()
    assert (agent.done, talk.shown[-1]) == (["remove one", "it"], "Noted.")


def test_a_call_that_fails_with_no_approval_holds_nothing_up(talk, claude):
    claude.add(Turn(use("save", "first", then="refuse"), use("save", "second")), "Noted.")
    talk.say("Go")
    assert saved() == ["one", "two", "second"]


def test_a_card_in_the_step_stays_open_after_a_denial(talk, claude):
    claude.add(Turn(use("remove", "one"), card(), use("save")), "Noted.")
    talk.say("Go")
    talk.deny()
    assert (causes(talk), len(talk.cards), len(claude.requests)) == (["", "", "skipped"], 1, 1)
    talk.tap(talk.cards[0].input["options"][0]["label"])
    assert (saved(), talk.shown[-1]) == (["one", "two"], "Noted.")


@pytest.mark.parametrize(("approved", "done"), [(True, ["remove one", "remove two"]), (False, [])])
def test_approvals_that_were_asked_together_before_the_agent_had_an_order_take_it(
    talk, claude, agent, approved, done
):
    agent.calls_in_order = False
    claude.add(Turn(use("remove", "one"), use("remove", "two")), "Noted.")
    talk.say("Go")
    agent.calls_in_order = True
    talk.decide(True, talk.approvals[1])
    talk.run()
    assert agent.done == []
    assert "Approved, and waits for the call above" in page(talk)
    talk.decide(approved)
    talk.run()
    assert (agent.done, talk.shown[-1]) == (done, "Noted.")
