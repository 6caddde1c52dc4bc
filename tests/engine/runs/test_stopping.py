import pytest
from procrastinate.contrib.django.models import ProcrastinateJob

from chat.models import Run
from chat.testing import Hold, HttpError, Thinking, ToolUse, Turn
from tests.engine.workshop import Stepper, saved, use
from tests.interview.questions import KIND, NAME
from tests.support.interviewer import card
from tests.support.talk import wait_until


def stop_when(talk, condition):
    worker = talk.start_worker()
    wait_until(condition)
    talk.stop()
    worker.cancel()


def test_stop_before_the_run_starts_asks_no_model_and_offers_retry(claude, talk):
    talk.send("Hi")
    talk.stop()
    talk.run()
    assert (talk.shown, talk.ending, talk.can_resume, claude.requests) == (["> Hi"], "stopped", True, [])
    claude.add("Hello.")
    talk.resume()
    talk.run()
    assert talk.shown == ["> Hi", "Hello."]


@pytest.mark.parametrize("has_begun", [False, True])
def test_the_agent_hears_a_message_whose_run_was_stopped_before_its_first_step(
    agent, start_journey, has_begun, monkeypatch
):
    monkeypatch.setattr("chat.interview.agent.Interviewer.needs_model", lambda *_: True)
    talk = start_journey(NAME, KIND)
    talk.send("Acme")
    worker = Stepper(talk) if has_begun else None
    talk.stop()
    if worker:
        worker.cancel()
    talk.run()
    talk.resume()
    talk.run()
    assert talk.answers == {"name": "Acme"}


def test_a_hook_that_raises_cannot_keep_a_stopped_run_from_ending(agent, talk):
    agent.before_step = lambda context, step: 1 / 0
    talk.send("Hi")
    talk.stop()
    talk.run()
    assert (talk.shown, talk.can_resume) == (["> Hi"], True)


def test_stop_mid_text_hangs_up_and_keeps_the_text(claude, talk):
    claude.add(Turn("Once upon", Hold(), " a time."), "A time.")
    talk.send("A story")
    stop_when(talk, lambda: talk.draft == "Once upon")
    claude.hung_up.wait()
    assert (talk.shown, talk.ending, talk.draft) == (["> A story", "Once upon"], "stopped", "")
    assert ProcrastinateJob.objects.get().status == "cancelled"
    talk.resume()
    talk.run()
    assert (claude.prompts[1].messages[1].parts[0].text, claude.prompts[1].notes) == ("Once upon", ["Go on."])


@pytest.mark.parametrize("before", [(), ("Well.",)])
def test_unfinished_thinking_is_never_sent_back(claude, talk, before):
    claude.add(Turn(*before, Thinking("Pondering", hold=Hold())), "Hello.")
    talk.send("Hi")
    stop_when(talk, lambda: "Pondering" in talk.draft)
    talk.say("Hello?")
    assert "Pondering" not in str(claude.requests[1])
    assert talk.shown == ["> Hi", *before, "> Hello?", "Hello."]


def test_stop_halfway_through_a_call_keeps_the_text_and_makes_no_call(claude, talk):
    claude.add(Turn("Let me ask.", card(hold=Hold())))
    talk.send("Hi")
    stop_when(talk, lambda: "question" in talk.draft)
    assert (talk.shown, talk.calls) == (["> Hi", "Let me ask."], [])


def test_stop_during_backoff_ends_the_wait(claude, talk):
    claude.add(HttpError(429, retry_after=30))
    talk.send("Hi")
    stop_when(talk, lambda: talk.conversation.last_run.retries == 1)
    assert (talk.ending, len(claude.requests), talk.can_resume) == ("stopped", 1, True)


@pytest.mark.parametrize(("name", "cause"), [("fetch", "interrupted"), ("post", "outcome-unknown")])
def test_stop_during_a_slow_tool_gives_every_call_a_result(claude, agent, talk, name, cause):
    agent.hold = Hold()
    claude.add(Turn(use("save", "first"), use(name), use("post", "last"), card()), "All right.")
    talk.send("Go")
    stop_when(talk, lambda: agent.hold.reached)
    assert [call.cause for call in talk.calls] == ["", cause, "interrupted", "interrupted"]
    talk.say("Leave it")
    assert ["interrupted" in result.text for result in claude.prompts[1].results] == [False, True, True, True]
    assert (saved(), agent.done) == (["first"], ["it"])


def test_a_tool_that_finishes_just_after_stop_keeps_its_result(claude, agent, talk):
    claude.add(Turn(use("post"), use("post", "more")))
    talk.send("Go")
    worker = Stepper(talk)
    worker.step(3)
    talk.stop()
    worker.step()
    assert [call.cause or call.output for call in talk.calls] == ["Posted it.", "interrupted"]
    assert (talk.ending, agent.done) == ("stopped", ["it"])


def test_a_message_queued_behind_a_stopped_reply_is_answered(claude, talk):
    claude.add(Turn("Once upon", Hold()), "Roses are red.")
    talk.send("A story")
    worker = talk.start_worker()
    wait_until(lambda: talk.draft == "Once upon")
    talk.send("No, a poem")
    talk.stop()
    worker.cancel()
    talk.run()
    assert talk.shown == ["> A story", "Once upon", "> No, a poem", "Roses are red."]


@pytest.mark.parametrize("reply", [use("save"), ToolUse("missing"), card()], ids=lambda reply: reply.name)
@pytest.mark.parametrize("commits", range(4))
def test_a_message_sent_just_after_stop_is_answered_wherever_the_run_was(claude, talk, reply, commits):
    claude.add(lambda prompt: "Changed." if "Do this instead" in prompt.said else reply)
    talk.send("Go")
    worker = Stepper(talk)
    for _ in range(commits):
        if not worker.is_over:
            worker.step()
    talk.stop()
    talk.send("Do this instead")
    if not worker.is_over:
        worker.step()
    talk.run()
    assert talk.shown[-2:] == ["> Do this instead", "Changed."]


def test_a_message_sent_after_stop_and_before_the_run_starts_is_answered(claude, talk):
    claude.add("Both.")
    talk.send("This")
    talk.stop()
    talk.say("That")
    assert talk.shown == ["> This", "> That", "Both."]


def test_a_late_repeat_of_stop_leaves_the_next_run_alone(claude, talk):
    claude.add("One.", "Two.")
    talk.say("First")
    talk.stop()
    talk.send("Second")
    talk.stop(run_id=Run.objects.earliest("pk").pk)
    talk.run()
    assert talk.shown[-1] == "Two."


def test_a_shutdown_stores_nothing_and_the_next_worker_answers_in_full(claude, talk):
    claude.add(Turn("Once upon", Hold()), "Once upon a time.")
    talk.send("A story")
    worker = talk.start_worker()
    wait_until(lambda: talk.draft)
    worker.cancel()
    talk.run()
    assert (talk.shown, Run.objects.get().attempt) == (["> A story", "Once upon a time."], 2)
