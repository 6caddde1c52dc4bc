import asyncio

import pytest
from django.contrib.auth.models import Permission
from django.utils import timezone

from chat import conversations
from chat.engine.agents.registry import agents
from chat.engine.commands.chat_list import clear
from chat.interview import journeys
from chat.interview.models import Activity
from chat.interview.results import interview_erased
from chat.interview.workspace.asking.access import AGENT_NAME, chats_about
from chat.interview.workspace.asking.redaction import forget_erased_quotes
from chat.models import Account
from chat.testing import Hold, ToolUse, Turn
from tests.interview.answers.test_erasure import tables_holding
from tests.interview.workspace import clinic
from tests.interview.workspace.conftest import member, page_of
from tests.support.talk import wait_until
from tests.web.views.people import signed_in

READ = ToolUse("read_answers", {"question": "name"})


def name_the_model(model):
    journeys.publish(
        {"format": 2, "slug": "test", "title": "Clinic", "model": model, "questions": clinic.QUESTIONS}
    )


def test_the_page_suggests_questions_and_estimates_their_cost(journey, viewer, claude, settings):
    clinic.interview("Di")
    settings.JOURNEY_PRICES = {settings.JOURNEY_MODEL: {"input": 0, "output": 100}}

    page = viewer.get(page_of(journey, "ask/")).text

    assert "Compare the answers to “Nps” by “Hurts”" in page
    assert "written by AI" in page
    assert "A question costs about US$0.12." in page
    settings.JOURNEY_MODEL = "anthropic:unheard-of"
    assert ",000 tokens" in viewer.get(page_of(journey, "ask/")).text


def test_with_no_model_the_page_says_why_and_starts_nothing(journey, viewer):
    response = viewer.post(page_of(journey, "ask/"), question="How many?")

    assert "this site has none set up" in response.text
    assert not chats_about(journey.pk)


@pytest.mark.parametrize("question", [" ", "a" * 20_001], ids=["blank", "long"])
def test_a_refused_question_starts_nothing(journey, viewer, claude, question):
    clinic.interview("Di")
    response = viewer.post(page_of(journey, "ask/"), question=question)

    assert (response.status_code, "field-error" in response.text) == (422, True)
    assert not chats_about(journey.pk)


def test_the_page_has_true_figures_escaped_words_and_no_outside_link(ask, ids, viewer):
    talk = ask(ToolUse("count_interviews"), READ, "There are 99. [More](https://elsewhere.example/)")

    page = viewer.get(talk.chat.url).text

    assert "<dt>Started</dt><dd>4</dd>" in page
    assert "Ærø &lt;b&gt;" in page
    assert "<a>More</a>" in page
    assert Activity.objects.filter(what="Figures, through Ask your results.").exists()


def test_an_emptied_chat_suggests_what_to_ask(ask, viewer):
    talk = ask("Hello.")
    assert "You could ask" not in viewer.get(talk.chat.url).text

    clear(talk.visitor, talk.id)

    assert "You could ask" in viewer.get(talk.chat.url).text


def test_it_uses_the_journeys_model_and_no_other(ask, claude, journey, viewer):
    name_the_model("anthropic:claude-haiku-4-5")
    talk = ask("Hello.")
    name_the_model("openai:has-no-key")

    talk.say("Again?")

    assert [request["model"] for request in claude.requests] == ["claude-haiku-4-5"]
    assert (talk.conversation.title, talk.conversation.titling) == ("What do they say?", "")
    assert "No other is used in its place" in viewer.get(talk.chat.url).text


def test_it_stops_at_the_askers_cap_and_short_of_those_that_interviews_share(ask, claude, settings, viewer):
    settings.JOURNEY_JOURNEY_TOKENS = settings.JOURNEY_SITE_TOKENS = settings.JOURNEY_USER_TOKENS = 1_000_000

    def failure_after(tokens, scope, key):
        Account.objects.all().delete()
        Account.objects.create(scope=scope, key=key, day=timezone.localdate(), tokens=tokens)
        return ask().conversation.last_run.failure

    assert failure_after(850_000, "journey", "test") == failure_after(850_000, "site", "") == "cap"
    assert (failure_after(999_999, "user", viewer.user.pk), claude.requests) == ("cap", [])
    claude.add("Hello.")
    assert not failure_after(850_000, "user", viewer.user.pk)


def test_a_role_lost_during_a_run_stops_the_tool_and_the_model(ask, journey, claude):
    talk, hold = ask("Hello."), Hold()
    claude.add(Turn(READ, hold))
    talk.send("Who wrote?")
    worker = talk.start_worker()
    wait_until(lambda: len(claude.requests) == 2)

    journey.members.all().delete()
    hold.release()
    worker.finish()

    assert (talk.calls[0].cause, len(claude.requests)) == ("not-allowed", 2)


def test_someone_who_loses_their_role_loses_the_chat(ask, journey, viewer, worker_loop):
    talk = ask("José wrote.", question="Who wrote?")
    url = talk.chat.url
    assert "Who wrote?" in viewer.get("/chats/", q="José").text

    with viewer.socket(worker_loop, f"/ws{url}?after=0") as socket:
        socket.read_until("José wrote.")
        journey.members.all().delete()
        talk.chat.post("Something new.")
        assert socket.read_to_end() == 4404

    assert {viewer.get(url + page).status_code for page in ["", "chat.json", "chat.md", "trace.json"]} == {
        404
    }
    assert viewer.post(f"{url}messages/", text="More").status_code == 404
    assert "Who wrote?" not in viewer.get("/chats/", q="José").text + viewer.get("/chats/").text
    journey.members.create(user=viewer.user, role="viewer")
    assert viewer.get(url).status_code == 200


def test_staff_lose_the_chat_with_their_permission(journey, claude):
    staff = signed_in("view_interview", is_staff=True)
    url = staff.post(page_of(journey, "ask/"), question="How many?").url
    assert staff.get(url).status_code == 200

    staff.user.user_permissions.set(Permission.objects.filter(codename="view_journey"))

    assert staff.get(url).status_code == 404


def test_a_colleague_cannot_read_it_and_an_outsider_cannot_start_one(ask, journey):
    talk, colleague, outsider = ask("Hello."), member(journey, "owner"), signed_in()

    assert colleague.get(talk.chat.url).status_code == 404
    assert "What do they say?" not in colleague.get(page_of(journey, "ask/")).text
    assert outsider.post(f"/new/{AGENT_NAME}/", journey=journey.pk).status_code == 403
    with pytest.raises(conversations.Forbidden):
        conversations.start(AGENT_NAME, outsider.user, {"journey": journey.pk})


def test_erasing_a_person_removes_their_quotes_and_the_chat_goes_on(ask, claude):
    ids = [clinic.interview(name) for name in ("José", "Zoë")]
    talk, other = ask(READ, "José is one."), ask(ToolUse("read_answers", {"words": "zoe"}), "Zoë is one.")

    conversations.erase(ids[0])

    assert (tables_holding("José"), other.shown[-1]) == (set(), "Zoë is one.")
    claude.add("Hello.")
    talk.say("Hello?")
    assert (talk.shown[-1], talk.conversation.title) == ("Hello.", "What do they say?")


def test_the_hourly_job_finds_an_erasure_that_sent_no_signal(ask, monkeypatch, worker_loop):
    person = clinic.interview("José")
    ask(READ, "José is one.")
    with monkeypatch.context() as patch:
        patch.setattr(interview_erased, "receivers", [])
        conversations.erase(person)
    assert tables_holding("José")

    asyncio.run_coroutine_threadsafe(forget_erased_quotes(timestamp=0), worker_loop).result(30)

    assert tables_holding("José") == set()


def test_deleting_the_journey_deletes_its_chats(ask, journey, operator):
    ask("Hello.")

    operator.post(page_of(journey, "settings/delete/"), sure="yes")

    assert not conversations.Conversation.objects.exists()


@pytest.mark.parametrize("also", [[], ["chat.interview.workspace.asking.agent.Analyst"]])
def test_a_project_that_lists_the_interviewer_has_it(settings, also):
    settings.JOURNEY_AGENTS = ["chat.interview.agent.Interviewer", *also]

    assert list(agents()) == ["interview", AGENT_NAME]
