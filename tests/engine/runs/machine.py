"""A person, a model and a worker that all do anything at any moment, and what must hold regardless.

The worker moves one commit at a time, so a failing example replays exactly. For a longer search:
MACHINE_EXAMPLES=500 MACHINE_SEED=2 bin/test tests/engine/runs/test_machines.py
"""

import os
import sys
from collections import Counter
from contextlib import suppress
from functools import partial
from itertools import count
from random import Random

from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule, run_state_machine_as_test
from procrastinate.contrib.django.models import ProcrastinateJob

from chat.engine.core.parts import Text, ToolResult
from chat.engine.errors import Conflict
from chat.engine.transcript import reading
from chat.testing import Drop, ErrorEvent, HttpError, Thinking, ToolUse, Truncate, Turn
from tests.engine.workshop import Stepper
from tests.support.interviewer import card

LEADS = [("Text.",), (Thinking("Hm."), "Text."), (Thinking("Hm."),), ("\n",), ()]
INVALID_CALLS = [ToolUse("askUser", '{"question": '), ToolUse("missing"), card(options=["Other", "other"])]
FAULTS = [
    Turn(HttpError(529)),
    Turn(HttpError(400)),
    Turn(HttpError(401)),
    Turn(HttpError(400, "The `thinking` block is bound to a different conversation.")),
    Turn("Discarded", ErrorEvent()),
    Turn(Thinking("Discarded"), card(), Drop()),
    Turn("Discarded", Truncate()),
]

# Picks from whatever there is at the time, since what exists depends on what the model did.
picks = st.integers(0, 99)
# How many commits the worker makes after an action.
commits = st.sampled_from([0, 1, 1, 2, 3, 4, 6, 12])
few_commits = st.integers(0, 3)


def explore(make_machine, examples):
    options = settings(
        max_examples=int(os.environ.get("MACHINE_EXAMPLES", examples)),
        stateful_step_count=20,
        deadline=None,
        database=None,
        phases=[Phase.generate],  # Shrinking takes minutes, and twenty steps can be read as they are.
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
    )
    seeded = seed(int(os.environ.get("MACHINE_SEED", 1)))(lambda: make_machine())
    run_state_machine_as_test(seeded, settings=options)


def among(items, pick):
    """The newest for a pick of 0, and None if there are none."""
    items = list(items)
    return items[-1 - pick % len(items)] if items else None


class Machine(RuleBasedStateMachine):
    calls = ()  # The valid calls that the model may make.
    words = ("Yes", "No")

    def __init__(self, claude, talk):
        super().__init__()
        self.claude, self.talk, self.keys = claude, talk, count()
        self.worker, self.intents = None, []
        self.sent, self.answered, self.results = Counter(), {}, {}
        self.random, self.is_draining = None, False
        claude.reset(self.reply)

    def reply(self, prompt):
        random = self.random
        if self.is_draining:
            return "Text."
        if random.random() < 0.2:
            return random.choice(FAULTS)
        calls = [
            random.choice(INVALID_CALLS if random.random() < 0.15 else self.calls)
            for _ in range(random.choice([0, 0, 1, 1, 1, 2, 3]))
        ]
        stop = random.choices(["", "length", "refusal"], [10, 1, 1])[0]
        return Turn(*random.choice(LEADS), *calls, stop=stop)

    def act(self, intent, then):
        """Carries out an intent and remembers it. Only a conflict may refuse it."""
        self.intents.append(intent)
        with suppress(Conflict):
            intent()
        self.work(then)

    def work(self, commits):
        for _ in range(commits):
            if not self.is_working:
                if not self.talk.conversation.active_run:
                    return
                self.worker = Stepper(self.talk)
            if self.is_working:
                self.worker.step()

    @property
    def is_working(self):
        return self.worker is not None and not self.worker.is_over

    @initialize(model=st.integers(0, 2**16), then=commits)
    def begin(self, model, then):
        self.random = Random(model)
        self.send(model, then)

    @rule(then=commits)
    def wait(self, then):
        self.work(then + 1)

    @rule(pick=picks, then=commits)
    def send(self, pick, then):
        """With a card open, this types past it."""
        text = among(self.words, pick)
        self.act(partial(self.talk.send, text, key=str(next(self.keys))), then)
        self.sent[text] += 1

    @rule(which=picks, pick=picks, then=commits)
    def answer(self, which, pick, then):
        if shown := among(self.talk.cards, which):
            label = self.answer_for(shown, pick)
            self.tap(shown, label)
            self.intents.append(partial(self.tap, shown, label))
        self.work(then)

    def answer_for(self, shown, pick):
        return among([option["label"] for option in shown.input["options"]] or self.words, pick)

    def tap(self, shown, label):
        if shown.input["options"]:
            self.talk.answer(label, card=shown)
        else:
            self.talk.answer(other=label, card=shown)
        assert self.answered.setdefault(shown.call_id, label) == label, "A card took two answers."

    @rule(which=picks, pick=picks)
    def answer_from_a_stale_tab(self, which, pick):
        cards = [call for call in self.talk.calls if call.interactive and call.cause in ("", "typed-past")]
        if shown := among(cards, which):
            self.act(partial(self.tap, shown, self.answer_for(shown, pick)), 0)

    @rule(first=few_commits, cancel=st.booleans(), then=commits)
    def stop(self, first, cancel, then):
        """The queue cancels the job, unless the worker notices first."""
        if first:
            self.find_work(first)
        if run := self.talk.conversation.active_run:
            self.act(partial(self.talk.stop, run_id=run.pk), 0)
            if cancel and self.is_working:
                self.worker.cancel()
            self.work(then)

    @rule(then=commits)
    def retry(self, then):
        self.act(self.talk.resume, then)

    def find_work(self, commits):
        """Leaves a worker in the middle of a run, so that there is something to interrupt."""
        if not self.talk.conversation.active_run:
            self.send(0, commits)
        if not self.is_working and self.talk.conversation.active_run:
            self.worker = Stepper(self.talk)
        return self.is_working

    @rule(first=few_commits, when=st.sampled_from(["before", "during", "after", "shutdown"]), then=commits)
    def crash(self, first, when, then):
        if self.find_work(first):
            self.worker.cancel() if when == "shutdown" else self.worker.kill(when)
        self.work(then)

    @rule(first=few_commits, then=few_commits)
    def freeze_and_wake_up_replaced(self, first, then):
        if self.find_work(first):
            frozen, self.worker = self.worker, Stepper(self.talk)
            self.work(then)
            revision = self.talk.conversation.revision
            frozen.step()
            assert (frozen.is_over, self.talk.conversation.revision) == (True, revision), "Not fenced."

    @rule(pick=picks, then=commits)
    def duplicate(self, pick, then):
        if intent := among(self.intents, pick):
            self.act(intent, then)

    def teardown(self):
        if sys.exception() is None and self.random:
            self.is_draining = True
            self.work(100)
            assert not self.talk.conversation.active_run, "The queue does not drain."
            self.check()
        if self.is_working:
            self.worker.kill()
        self.claude.rejections.clear()

    @invariant()
    def check(self):
        conversation = self.talk.conversation
        messages, calls = list(conversation.messages.order_by("depth")), list(conversation.calls.all())
        assert not self.claude.rejections, self.claude.rejections[0]
        self.check_results(messages, calls)
        self.check_inputs(conversation, messages, calls)
        branch = [message for message in messages if message.current]
        chain = [None, *(message.pk for message in branch)][: conversation.length]
        assert [message.parent_id for message in branch] == chain, "The branch is broken."
        if run := conversation.active_run:
            assert ProcrastinateJob.objects.filter(pk=run.job_id).exists(), "A run has no job."
        else:
            self.check_at_rest(conversation, branch[-1], calls)

    def check_results(self, messages, calls):
        ended = {call.call_id: call.as_call() for call in calls if call.ended_at}
        assert {key: ended.get(key) for key in self.results} == self.results, "A result changed."
        self.results = ended
        parents = {message.parent_id for message in messages}
        assert all(call.ended_at for call in calls if call.message_id in parents), "A call has no result."
        for message in messages:
            told = [part for part in message.parts if isinstance(part, ToolResult)]
            due = [call.as_call().result() for call in calls if call.message_id == message.parent_id]
            assert told == due, "The model was told other results than those stored."
            assert "Discarded" not in message.text, "A failed step was kept."

    def check_inputs(self, conversation, messages, calls):
        placed = [p.text for m in messages if m.role == "user" for p in m.parts if isinstance(p, Text)]
        waiting = [sent.text for sent in reading.waiting(conversation)]
        assert Counter(placed + waiting) == self.sent, "An input was lost or doubled."
        taps = {
            c.call_id: c.output["selected"][0] for c in calls if c.interactive and c.ended_at and not c.cause
        }
        assert taps == self.answered, "An answer was lost or made up."

    def check_at_rest(self, conversation, head, calls):
        assert not reading.waiting(conversation), "A message waits with no run."
        last = [call for call in calls if call.message_id == head.pk]
        assert not any(call.as_call().is_ready for call in last), "A tool waits with no run."
        if all(call.ended_at for call in last):
            is_unheard = head.role == "user" or any(call.call_id in self.answered for call in last)
            assert not is_unheard or self.talk.can_resume, "An input has no reply, and no Retry."
