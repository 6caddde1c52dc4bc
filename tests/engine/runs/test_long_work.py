"""Tools side by side, working memory, compaction and the trace."""

import json
from dataclasses import replace

import pytest
from django.db import connection

from chat.agents import Entity, Output, tool
from chat.engine.core.parts import Note
from chat.engine.errors import Forbidden
from chat.engine.transcript.working_memory import remembered
from chat.testing import Hold, HttpError, ToolUse, Turn
from tests.engine.workshop import fetch, post, use
from tests.interview.questions import BUDGET, KIND, NAME
from tests.support.interviewer import interviewer
from tests.support.server import wait_for
from tests.web.views.people import Person, signed_in


@tool(effects="database")
def touch(names: list[str], gone: bool = False):
    """Touches things."""
    return Output(
        {"all": names}, for_model="Touched.", entities=[Entity("thing", n, n.upper(), gone) for n in names]
    )


@tool(effects="database", timeout=0.05)
def dawdle():
    """Runs a slow query."""
    connection.cursor().execute("SELECT pg_sleep(30)")


def is_summarising(prompt):
    return prompt.instructions.startswith("Summarise")


def test_independent_tools_overlap_and_show_their_progress(talk, claude, agent, member):
    agent.tools, agent.hold = [replace(fetch, progress="Fetching {name}…")], Hold()
    claude.add(Turn(use("fetch", "a"), use("fetch", "b")), "Both.")
    talk.send("Go")
    worker = talk.start_worker()
    wait_for(lambda: sorted(agent.done) == ["a", "b"], "both to start")
    assert "Fetching b…" in Person(member).get(f"/c/{talk.id}/").text
    agent.hold.release()
    worker.finish()
    assert [result.text for result in claude.prompts[-1].results] == ["Fetched a.", "Fetched b."]


def test_each_kind_of_tool_has_a_timeout(talk, claude, agent):
    agent.tools, agent.hold = [replace(fetch, timeout=0.05), replace(post, timeout=0.05), dawdle], Hold()
    claude.add(Turn(use("fetch"), use("post"), ToolUse("dawdle")), "All slow.")
    talk.say("Go")
    assert [call.cause for call in talk.calls] == ["failed", "outcome-unknown", "failed"]


def test_working_memory_holds_the_ten_most_recent_and_follows_the_branch(talk, claude, agent):
    agent.tools = [touch]
    claude.add(ToolUse("touch", {"names": list("abcdefghijkl")}), "Done.")
    talk.say("First")
    claude.add(
        Turn(ToolUse("touch", {"names": ["l"]}), ToolUse("touch", {"names": ["a"], "gone": True})), "Done."
    )
    talk.say("Second")
    assert "".join(entity.id for entity in remembered(talk.conversation)) == "lbcdefghij"
    assert claude.prompts[-1].notes[0].startswith('Working memory, most recent first: thing l "L"; thing b')
    assert (claude.prompts[-1].results[0].text, talk.calls[1].output) == ("Touched.", {"all": ["l"]})
    talk.edit(talk.message("Second"), "Never mind")
    assert "".join(entity.id for entity in remembered(talk.conversation)) == "abcdefghij"


def test_older_turns_are_summarised_for_the_model_and_stay_on_the_page(talk, claude, agent):
    def reply(prompt):
        if is_summarising(prompt):
            return "They touched things."
        return Turn("Noted. " * 60) if prompt.results else Turn(ToolUse("touch", {"names": prompt.said}))

    agent.tools, agent.context_budget = [touch], 1200
    claude.add(reply)
    for number in range(12):
        talk.say(f"n{number}")
    summaries = [prompt for prompt in claude.prompts if is_summarising(prompt)]
    assert len(summaries) >= 2 and "They touched things." in summaries[1].said[0]
    [opening] = claude.prompts[-1].messages[0].parts
    assert (
        isinstance(opening, Note)
        and "They touched things." in opening.text
        and "Working memory" in opening.text
    )
    assert len(claude.prompts[-1].messages) < 24
    assert talk.shown[0] == "> n0" and "They touched things." not in talk.shown


def test_a_failed_summary_does_not_fail_the_turn(talk, claude, agent):
    agent.context_budget = 100
    claude.add(lambda prompt: HttpError(400) if is_summarising(prompt) else "Words. " * 100)
    for _ in range(3):
        talk.say("Go on")
    assert any(map(is_summarising, claude.prompts)) and talk.ending == "done"


def test_an_interviews_answers_outlive_compaction(claude, start_journey, monkeypatch):
    monkeypatch.setattr("chat.interview.agent.Interviewer.context_budget", 100)
    claude.add(lambda prompt: "Some talk." if is_summarising(prompt) else interviewer(prompt))
    talk = start_journey(NAME, KIND, BUDGET, {**KIND, "key": "again"})
    talk.say("Acme")
    talk.tap("Retail")
    talk.tap("Over $1,000")
    assert '"value": "Acme"' in claude.prompts[-1].messages[0].parts[0].text


@pytest.mark.parametrize("path", ["/c/{}/trace/", "/admin/chat/conversation/{}/change/"])
def test_the_trace_tells_staff_what_each_run_did(talk, claude, settings, path):
    settings.JOURNEY_PRICES = {
        settings.JOURNEY_MODEL: {"input": 4, "output": 20, "cache_read": 1, "cache_write": 5}
    }
    claude.add(HttpError(529), use("remove", "<b>one</b>"), "Gone.")
    talk.say("Remove one")
    talk.approve()
    staff = signed_in("view_conversation", is_staff=True)

    trace = json.loads(staff.get(f"/c/{talk.id}/trace.json").content)
    first, second = trace["runs"]
    [step] = first["steps"]
    assert (trace["instructions"], step["sent"][-1]["text"]) == ("Use the tools.", "Remove one")
    assert 0 < step["first_token_seconds"] <= step["seconds"] and float(step["cost"]) > 0
    assert (step["calls"][0]["approval"]["by"], first["incidents"][0]["kind"]) == ("member", "busy")
    assert second["steps"][0]["sent"][0]["kind"] == "tool-result"
    page = staff.get(path.format(talk.id)).text
    assert "first token" in page and "Approved: member" in page and "<b>one" not in page


@tool(effects="database")
def join(context, group: int):
    """Joins a group."""
    context.user.groups.add(group)


@tool
async def whoami(context):
    """Names the user."""
    return context.user.username


def test_a_broken_foreign_key_is_the_tools_failure_and_an_async_tool_knows_its_user(talk, claude, agent):
    agent.tools = [join, whoami]
    claude.add(Turn(ToolUse("join", {"group": 99999}), ToolUse("whoami"), ToolUse("whoami")), "Hm.")
    talk.say("Go")
    assert [call.cause or call.output for call in talk.calls] == ["failed", "member", "member"]


def test_someone_who_may_no_longer_start_an_agent_cannot_write_to_it(talk, agent):
    agent.may_start = lambda user: False
    with pytest.raises(Forbidden):
        talk.send("Hello")


def test_an_agent_can_be_kept_from_linking_to_other_sites(talk, claude, agent, member):
    agent.outside_links = False
    claude.add(
        "[a](https://example.org/?x=1) [b](//example.org) [c](/\\example.org) www.example.org [d](/site/)"
    )
    talk.say("Go")
    prose = Person(member).get(f"/c/{talk.id}/").text.split('class="prose"')[1].split("</div>")[0]
    assert prose.count("href=") == 1 and 'href="/site/"' in prose
