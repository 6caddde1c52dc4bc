import pytest
from django.db import OperationalError

from chat.engine.runs.runner import MAX_ATTEMPTS
from chat.models import Incident, Run
from chat.testing import Drop, ErrorEvent, Hold, HttpError, Stall, Truncate, Turn
from tests.engine.workshop import Stepper, saved, use

PASSING = [
    (Turn(HttpError(429)), "busy"),
    (Turn(HttpError(500)), "busy"),
    (Turn(HttpError(529)), "busy"),
    (Turn("Half a", ErrorEvent()), "busy"),
    (Turn(Drop()), "connection"),
    (Turn("Half a", Drop()), "connection"),
    (Turn(use("save"), Truncate()), "connection"),
]


def incidents():
    return list(Incident.objects.order_by("pk").values_list("kind", flat=True))


@pytest.mark.parametrize(("fault", "kind"), PASSING)
def test_a_passing_fault_is_retried_and_its_partial_step_discarded(claude, talk, fault, kind):
    claude.add(fault, "Half a loaf.")
    talk.say("Hi")
    assert (talk.shown, incidents(), saved()) == (["> Hi", "Half a loaf."], [kind], [])
    assert claude.requests[0] == claude.requests[1]


@pytest.mark.parametrize("stall", [Turn(Stall()), Turn("Half a", Stall())])
def test_a_stream_that_stalls_for_good_times_out(claude, talk, settings, stall):
    settings.JOURNEY_PROVIDERS["anthropic"]["stall_seconds"] = 0.05
    claude.add(lambda prompt: stall)
    talk.say("Hi")
    assert (talk.shown, talk.conversation.last_run.failure, talk.can_resume) == (["> Hi"], "stall", True)


@pytest.mark.parametrize(
    ("fault", "kind", "tries"),
    [
        *((fault, kind, 5) for fault, kind in PASSING[2:5]),
        (HttpError(400), "request", 1),
        (HttpError(401), "auth", 1),
        (HttpError(402), "billing", 1),
        (HttpError(403), "auth", 1),
        (HttpError(404), "request", 1),
        (HttpError(413), "request", 1),
    ],
)
def test_a_lasting_fault_ends_the_run_and_retry_sends_the_same_request(claude, talk, fault, kind, tries):
    claude.add(*[fault] * tries, "Hello.")
    talk.say("Hi")
    assert (talk.ending, talk.conversation.last_run.failure, incidents()) == ("failed", kind, [kind] * tries)
    talk.resume()
    talk.resume()
    talk.run()
    talk.resume()
    assert (talk.shown, Run.objects.count()) == (["> Hi", "Hello."], 2)
    assert claude.requests[-1] == claude.requests[0]


def test_the_detail_is_kept_for_staff_and_off_the_page(claude, talk, client, member):
    claude.add(HttpError(400, "Account 7731 is odd."))
    talk.say("Hi")
    assert "Account 7731 is odd." in Incident.objects.get().detail
    client.force_login(member)
    page = client.get(talk.conversation.get_absolute_url()).text
    assert ("Something went wrong" in page, "Retry" in page, "7731" in page) == (True, True, False)


def test_retries_are_counted_for_the_page_until_the_model_answers(claude, talk):
    claude.add(HttpError(529), HttpError(429, retry_after=0.05), use("fetch"))
    talk.send("Hi")
    worker = Stepper(talk)
    worker.step(3)
    assert (Run.objects.get().retries, Incident.objects.latest("pk").retry_in) == (2, 0.05)
    worker.step()
    assert Run.objects.get().retries == 0
    worker.kill()


def test_a_message_queued_behind_a_failure_is_answered_with_the_first(claude, talk):
    claude.add(Turn(hold := Hold(), HttpError(400)), "Both.")
    talk.send("This")
    worker = talk.start_worker()
    hold.reached.wait()
    talk.send("That")
    hold.release()
    worker.finish()
    talk.run()
    assert talk.shown == ["> This", "> That", "Both."]


def test_retry_after_a_tool_does_not_run_it_again(claude, agent, talk):
    claude.add(use("post"), HttpError(400), "Sent.")
    talk.say("Go")
    talk.resume()
    talk.run()
    assert (talk.shown[-1], agent.done) == ("Sent.", ["it"])


def test_with_no_model_the_message_is_kept(start_chat):
    talk = start_chat()
    assert not talk.can_resume
    talk.say("Hi")
    assert (talk.shown, incidents(), talk.can_resume) == (["> Hi"], ["no-model"], True)


@pytest.mark.parametrize("hook", ["before_step", "after_step", "goes_on"])
def test_a_hook_that_raises_fails_the_run_and_its_writes_are_undone(claude, agent, talk, hook):
    def broken(context, _):
        context.user.groups.create(name="half done")
        raise KeyError("the cause")

    setattr(agent, hook, broken)
    claude.add(lambda prompt: "Hello.")
    talk.say("Hi")
    assert (talk.shown, talk.ending, saved(), Run.objects.count()) == (["> Hi"], "failed", [], 1)
    assert "KeyError: 'the cause'" in Incident.objects.get(kind="crash").detail
    delattr(agent, hook)
    talk.resume()
    talk.run()
    assert talk.shown == ["> Hi", "Hello."]


def test_losing_the_database_leaves_the_run_for_another_worker(claude, agent, talk):
    def disconnected(context, step):
        raise OperationalError

    agent.before_step = disconnected
    talk.send("Hi")
    with pytest.raises(OperationalError):
        talk.start_worker().finish()
    del agent.before_step
    claude.add("Hello.")
    talk.run()
    assert (talk.shown, incidents()) == (["> Hi", "Hello."], [])


def test_a_run_that_keeps_killing_workers_is_given_up(claude, talk):
    talk.send("Hi")
    for _ in range(MAX_ATTEMPTS):
        Stepper(talk).kill()
    talk.run()
    assert (talk.shown, incidents(), talk.can_resume, claude.requests) == (["> Hi"], ["crash"], True, [])
