from dataclasses import replace
from functools import partial

import pytest
from django.db.models import F
from hypothesis import strategies as st
from hypothesis.stateful import rule

from chat.engine.core.tools import tool
from chat.engine.transcript import reading
from chat.interview.models import Interview
from chat.models import Tally
from chat.testing import ToolUse
from tests.engine.runs.machine import Machine, among, commits, explore, picks
from tests.engine.workshop import use
from tests.interview.questions import BUDGET, CHANNELS, INDUSTRY, KIND, NAME, SEATS, SITE
from tests.support.interviewer import card, interviewer, record


@pytest.fixture(autouse=True)
def _no_limits(settings):
    settings.JOURNEY_STARTS_PER_HOUR = settings.JOURNEY_MESSAGES_PER_MINUTE = 0


@tool(effects="database")
def tick(context):
    """Counts one in the database."""
    Tally.objects.filter(key=str(context.conversation.pk)).update(count=F("count") + 1)


gated_tick = replace(tick, name="gated_tick", needs_approval=True)


class Chat(Machine):
    calls = (card(), card(), card(id="reused"), ToolUse("tick"), use("fetch", "in"), use("post", "out"))
    calls += (ToolUse("gated_tick"),) * 3

    def __init__(self, claude, talk, agent):
        super().__init__(claude, talk)
        self.agent, agent.done = agent, []
        self.decided = {}
        self.ticks = Tally.objects.create(key=talk.id, count=0, expires_at=talk.conversation.created_at)

    @rule(which=picks, approved=st.booleans(), is_stale=st.booleans(), then=commits)
    def approve_or_deny(self, which, approved, is_stale, then):
        asked = self.talk.approvals or (is_stale and [call for call in self.talk.calls if call.approval])
        if call := among(asked or (), which):
            self.act(partial(self.decide, call, approved), then)

    def decide(self, call, approved):
        self.talk.decide(approved, call)
        assert self.decided.setdefault(call.call_id, approved) == approved, "An approval took two decisions."

    def shown(self, pick, **filters):
        return among(reading.branch(self.talk.conversation).filter(**filters), pick)

    @rule(pick=picks, then=commits)
    def edit(self, pick, then):
        if message := self.shown(pick, role="user", text__gt=""):
            self.act(partial(self.rewrite, message, f"Edit {next(self.keys)}"), then)

    def rewrite(self, message, text):
        message.refresh_from_db()
        self.talk.edit(message, text)
        self.sent[text] += message.current  # Made again after switching back, it is a new edit.

    @rule(pick=picks, then=commits)
    def regenerate(self, pick, then):
        if message := self.shown(pick, role="assistant"):
            self.act(lambda: self.talk.regenerate(message), then)

    @rule(pick=picks, then=commits)
    def switch(self, pick, then):
        self.work(then)
        others = self.talk.conversation.messages.filter(current=False).exclude(parent__current=False)
        if message := among(others.order_by("pk"), pick):
            self.act(lambda: self.talk.switch(message), 0)

    def check_results(self, messages, calls):
        super().check_results(messages, calls)
        self.ticks.refresh_from_db()
        ticks = [call for call in calls if "tick" in call.name and call.state == "output-available"]
        assert all(call.name == "tick" or self.decided.get(call.call_id) for call in ticks), (
            "It ran with no yes."
        )
        recorded = {c.call_id: c.approval["approved"] for c in calls if c.approval and c.approval["at"]}
        assert recorded == self.decided, "A decision was lost or made up."
        assert self.ticks.count == len(ticks), "A database tool's writes and results differ."
        posts = [call for call in calls if call.name == "post" and call.cause in ("", "outcome-unknown")]
        assert self.agent.done.count("out") <= len(posts), "A tool acted twice, or with no record of it."


class Interviewee(Machine):
    words = ("Acme", "acme.com", "Retail", "B2B SaaS", "12", "don't know", "Skip", "why do you ask?", "Print")
    calls = (
        *(card(key) for key in ("kind", "budget", "channels", "industry", "name", "clarify")),
        record(("name", "Acme")),
        record(("name", "Acme"), next="site", say="Site?"),
        record(("site", "acme.com"), next="kind", say="Kind?"),
        record(("kind", "never said", "Agency"), say="Rejected."),
        record(next="name", say="Name?"),
        record(say="Goodbye."),
    )

    def __init__(self, claude, talk):
        super().__init__(claude, talk)
        self.taps = {}

    def reply(self, prompt):
        return interviewer(prompt) if self.random.random() < 0.4 else super().reply(prompt)

    def tap(self, shown, label):
        key, is_new = shown.input["fieldName"], shown.call_id not in self.answered
        super().tap(shown, label)
        row = self.talk.sheet.row(key)
        if is_new and row and row.question.labels:
            self.taps.setdefault(key, []).append(label)
            assert key in self.talk.answers, "A tap was not stored."

    def check_inputs(self, conversation, messages, calls):
        super().check_inputs(conversation, messages, calls)
        heard = conversation.inputs.exclude(message=None).count() + len(self.answered)
        assert conversation.interview.state.get("turn", 0) == heard, (
            "The interviewer missed an input, or heard one twice."
        )
        for key, labels in self.taps.items():
            stored = conversation.interview.answers.filter(key=key).values_list("history__said", flat=True)
            assert set(labels) <= set(stored), "A stored tap was lost."

    def check_at_rest(self, conversation, head, calls):
        super().check_at_rest(conversation, head, calls)
        interview = conversation.interview
        assert self.talk.sheet.is_complete == (interview.status != Interview.Status.IN_PROGRESS)
        if not self.talk.sheet.is_complete:
            assert self.talk.cards or self.talk.can_resume, "No question is open."


def test_a_chat_loses_nothing_and_doubles_nothing(claude, agent, start_chat):
    agent.tools = [*agent.tools, tick, gated_tick]
    explore(lambda: Chat(claude, start_chat("workshop"), agent), examples=8)


@pytest.mark.parametrize(
    ("questions", "pace"),
    [
        ((NAME, SITE, KIND, SEATS, BUDGET, CHANNELS, INDUSTRY), {}),
        ((KIND, SEATS, BUDGET, NAME), {"pace": "quick"}),
    ],
    ids=["opens-with-a-text-box", "opens-with-options"],
)
def test_an_interview_also_keeps_its_taps_and_its_place(claude, agent, start_journey, questions, pace):
    explore(lambda: Interviewee(claude, start_journey(*questions, **pace)), examples=3)
