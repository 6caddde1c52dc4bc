"""Whatever a person, an operator and a model's provider do, in any order, the interview keeps its rules."""

import sys
from contextlib import contextmanager, suppress

import pytest
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

from chat.conversations import Refusal
from chat.testing import HttpError
from tests.engine.runs.machine import among, explore, picks
from tests.interview.questions import BUDGET, KIND, NAME, SITE, labels
from tests.support.interviewer import interviewer, record
from tests.support.talk import publish_journey

SEATS = {"key": "seats", "type": "number", "question": "Seats?", "when": "{kind} = 'B2B SaaS'", "max": 500}
SORRY = {"key": "sorry", "type": "ending", "when": "{kind} = 'Agency'", "text": "We do not serve agencies."}
PAYS = {"key": "pays", "type": "yes_no", "question": "Do you pay?"}
QUESTIONS = (NAME, KIND, SORRY, SEATS, BUDGET, PAYS, SITE)
CLEAN = {
    "name": "Acme",
    "kind": "B2B SaaS",
    "seats": "12",
    "budget": "$300",
    "pays": "yes",
    "site": "acme.com",
}
GOING_BACK = ("go back", "I got the budget wrong")
MISHEARD = ("Apex", "Retail", "77")
MESSAGES = (
    *CLEAN.values(),
    *GOING_BACK,
    *(
        "It's Apex",
        "Apex, Retail, $40",
        "agency",
        "retail or agency",
        "900 or so, I hope",
        "sorry, I meant 80",
    ),
    *("yes", "no", "the second one", "hello", "why?", "skip", "don't know", "Company name looks fine"),
)


class Respondent(RuleBasedStateMachine):
    def __init__(self, claude, talk):
        super().__init__()
        self.claude, self.talk, self.brought_back = claude, talk, set()

    @property
    def stored(self):
        return {one.key: (one.state, one.value) for one in self.talk.conversation.interview.answers.all()}

    @property
    def on_the_card(self):
        """The questions that the open card asks, or offers to change."""
        cards = [card.input for card in self.talk.cards]
        buttons = [button for card in cards for button in card.get("offer", {}).get("receipts", [])]
        return {card["fieldName"] for card in cards} | {one["key"] for button in buttons for one in button}

    @contextmanager
    def may_change(self, *keys, may_go_back=False):
        before = self.stored
        with suppress(Refusal):
            yield
        self.talk.run()
        after = self.stored
        assert {key for key in before if after.get(key) != before[key]} <= set(keys), "It changed unasked."
        self.brought_back = self.on_the_card & (set(after) if may_go_back else self.brought_back)

    @initialize(is_down=st.booleans())
    def begin(self, is_down):
        self.outage(is_down)

    @rule(is_down=st.booleans())
    def outage(self, is_down):
        self.claude.reset((lambda prompt: HttpError(529)) if is_down else self.model)

    @staticmethod
    def model(prompt):
        """For some messages it records the words under every question, and asks the first again."""
        if not prompt.said or prompt.said[0] not in MISHEARD:
            return interviewer(prompt)
        return record(*((key, prompt.said[0]) for key in CLEAN), next="name", say="Noted.")

    @rule(pick=picks)
    def republish(self, pick):
        with self.may_change():
            publish_journey(
                *[one for one in QUESTIONS if one is not among([NAME, BUDGET, SITE], pick)], format=2
            )

    @rule(text=st.sampled_from(MESSAGES))
    def type(self, text):
        goes_back = text in (*GOING_BACK, *MISHEARD, "sorry, I meant 80") or bool(self.talk.offered)
        with self.may_change(*self.on_the_card, may_go_back=goes_back):
            self.talk.say(text)

    @rule(text=st.sampled_from(MISHEARD))
    def type_what_the_model_mishears(self, text):
        self.type(text)

    @rule(pick=picks)
    def tap(self, pick):
        for card in self.talk.cards[:1]:
            with self.may_change(*self.on_the_card, may_go_back=bool(self.talk.offered)):
                if label := among(labels(card), pick):
                    self.talk.answer(label)
                else:
                    self.talk.answer(text=CLEAN[card.input["fieldName"]])

    @rule(which=picks, text=st.sampled_from(["Retail", "B2B SaaS", "7", "apex.org"]))
    def edit(self, which, text):
        if row := among(self.talk.sheet.settled, which):
            with self.may_change(row.path):
                self.talk.correct(row.path, **{"other" if row.question.labels else "text": text})

    @rule(which=picks)
    def undo(self, which):
        if row := among([row for row in self.talk.sheet.settled if row.answer.receipt is not None], which):
            with self.may_change(row.path):
                self.talk.undo(row.path)

    @invariant()
    def asks_what_is_open_and_nothing_that_is_settled(self):
        asked = {card.input["fieldName"] for card in self.talk.cards if "offer" not in card.input}
        assert asked & set(self.stored) <= self.brought_back, "A settled question was asked again."
        assert len(self.talk.cards) <= 1 and (self.talk.cards or self.talk.sheet.is_complete)

    def teardown(self):
        if sys.exception() is None:
            for _ in range(len(QUESTIONS) + 2):
                while self.talk.offered:
                    self.talk.tap("Something else")
                if self.talk.cards:
                    self.talk.say(CLEAN[self.talk.cards[0].input["fieldName"]])
            assert self.talk.conversation.interview.status == "review", self.talk.shown


@pytest.mark.parametrize("has_model", [False, True], ids=["guided", "with-a-model"])
def test_any_sequence_ends_at_the_review_with_nothing_changed_unasked(
    claude, start_journey, settings, has_model
):
    settings.JOURNEY_STARTS_PER_HOUR = settings.JOURNEY_MESSAGES_PER_MINUTE = 0
    if not has_model:
        settings.JOURNEY_PROVIDERS = {}
    explore(lambda: Respondent(claude, start_journey(*QUESTIONS, format=2)), examples=6)
