"""What a crash, or a second worker, can do to a tool."""

import pytest
from django.db import connection

from chat.models import Run
from chat.testing import Hold, Turn
from tests.engine.workshop import Stepper, saved, use
from tests.support.talk import Worker, wait_until


def calls_once(name, **arguments):
    return lambda prompt: "Done." if prompt.calls else use(name, **arguments)


def crash(talk, commits, when):
    talk.send("Go")
    worker = Stepper(talk)
    worker.step(commits)
    worker.kill(when)


@pytest.mark.parametrize("when", ["before", "during", "after"])
@pytest.mark.parametrize("commits", range(5))
def test_a_database_tool_writes_once_and_with_its_result_wherever_the_worker_dies(
    claude, talk, commits, when
):
    claude.add(calls_once("save"))
    crash(talk, commits, when)
    assert saved() == [call.output["saved"] for call in talk.calls if call.ended_at]
    talk.run()
    assert (saved(), talk.shown) == (["it"], ["> Go", "Done."])
    assert [call.output for call in talk.calls] == [{"saved": "it", "by": "member"}]


# A run's commits: 0 opens the step, 1 records the reply, 2 marks the call started, 3 records its result.
@pytest.mark.parametrize(
    ("name", "commits", "when", "times", "result"),
    [
        ("fetch", 2, "after", 1, "Fetched it."),
        ("fetch", 3, "during", 2, "Fetched it."),
        ("fetch", 3, "after", 1, "Fetched it."),
        ("post", 2, "during", 1, "Posted it."),
        ("post", 2, "after", 0, "Outcome unknown"),
        ("post", 3, "during", 1, "Outcome unknown"),
        ("post", 3, "after", 1, "Posted it."),
    ],
)
def test_after_a_crash_only_a_repeatable_tool_is_run_again(
    claude, agent, talk, name, commits, when, times, result
):
    claude.add(calls_once(name))
    crash(talk, commits, when)
    talk.run()
    assert claude.prompts[-1].results[0].text.startswith(result)
    assert (len(agent.done), talk.shown[-1]) == (times, "Done.")


@pytest.mark.parametrize(
    ("then", "rows", "result"),
    [
        ("refuse", [], "Not that one."),
        ("break", [], "The tool failed unexpectedly (IntegrityError)."),
        ("warn", ["it"], "Saved, with doubts."),
    ],
)
def test_a_database_tool_that_raises_is_rolled_back_and_the_model_is_told(claude, talk, then, rows, result):
    claude.add(calls_once("save", then=then))
    talk.say("Go")
    assert [(told.text, told.is_error) for told in claude.prompts[1].results] == [(result, True)]
    assert (saved(), talk.ending) == (rows, "done")


def test_a_tool_removed_during_a_crash_gets_an_error_result(claude, agent, talk):
    claude.add(calls_once("save"))
    crash(talk, 1, "after")
    agent.tools = []
    talk.run()
    assert ("no longer available" in claude.prompts[1].results[0].text, saved()) == (True, [])


def test_a_tool_that_outlasts_its_worker_is_not_started_twice_and_cannot_change_its_result(
    claude, agent, talk
):
    agent.hold = Hold()
    claude.add(calls_once("post"))
    talk.send("Go")
    old = talk.start_worker()
    agent.hold.reached.wait()
    talk.run()
    agent.hold.release()
    old.finish()
    assert ([call.cause for call in talk.calls], agent.done) == (["outcome-unknown"], ["it"])
    assert talk.shown == ["> Go", "Done."]


def test_an_old_attempt_cannot_write_while_a_newer_one_has_the_run(claude, talk):
    claude.add(Turn("Stale.", use("save")), "Fresh.")
    talk.send("Go")
    old = Stepper(talk)
    old.step()
    new = Stepper(talk)
    old.step()
    assert old.is_over
    new.step(2)
    assert (talk.shown, saved()) == (["> Go", "Fresh."], [])


def test_a_job_delivered_again_after_its_run_has_ended_does_nothing(claude, talk):
    claude.add("One.")
    talk.say("First")
    talk.send("Second")
    Worker(talk.loop, Run.objects.earliest("pk")).finish()
    assert [run.attempt for run in Run.objects.order_by("pk")] == [1, 0]


@pytest.mark.parametrize("slow", ["model", "fetch", "post"])
def test_no_connection_is_held_while_the_model_or_a_tool_works(claude, agent, talk, slow):
    def others_in_use():
        stats = connection.pool.get_stats()
        return stats["pool_size"] - stats["pool_available"] - 1

    agent.hold = Hold()
    claude.add(Turn("Hm.", agent.hold) if slow == "model" else use(slow), "Done.")
    talk.send("Go")
    worker = talk.start_worker()
    agent.hold.reached.wait()
    wait_until(lambda: others_in_use() == 0)
    agent.hold.release()
    worker.finish()
    assert talk.ending == "done"
