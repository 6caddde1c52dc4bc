"""One respondent at one interview: the page's own commands, with this process in place of the queue."""

import asyncio
import uuid
from collections import Counter
from collections.abc import Sequence
from typing import Any

from django.contrib.auth.models import AnonymousUser
from django.test import RequestFactory
from django.urls import resolve
from django.utils.datastructures import MultiValueDict

from chat import conversations
from chat.conversations import Visitor, can_resume, open_cards, run_now
from chat.interview.answers.answer_sheet import sheet_of
from chat.interview.answers.rows import Row
from chat.interview.answers.storing import draft_answer
from chat.interview.evaluation.script import Line, Mentions, Respondent, Say, Skip, Tap
from chat.interview.interviewer.state import Change, State, state_of
from chat.interview.models import Interview, Version
from chat.interview.respondent.commands import confirm, skip_question, start_interview

MAX_TURNS = 100
MAX_TURNS_WITHOUT_ANSWER = 10
_PATIENCE = 3  # How often the plainest line is said before giving up.


class Wedged(Exception):
    """A person could not have got any further."""


class Player:
    def __init__(self, respondent: Respondent, version: Version, runner: asyncio.Runner) -> None:
        self.respondent, self.runner = respondent, runner
        self._cookies = {"journey_guest": uuid.uuid4().hex}
        self.visitor = Visitor.of(AnonymousUser(), self._cookies)
        self.id = start_interview(self.visitor, version=version).pk
        self.chat = conversations.get(self.id)
        self.turns = self.repeated = 0
        self._asked: Counter[str] = Counter()
        self._given: set[str] = set()
        self._at_review = list(respondent.at_review)
        self._has_retried = False

    @property
    def interview(self) -> Interview:
        return Interview.objects.get(pk=self.id)

    def play(self) -> None:
        """Returns once they have confirmed."""
        fewest_left, last_progress = len(sheet_of(self.interview).remaining), 0
        while (interview := self.interview).status != Interview.Status.COMPLETED:
            if len(sheet_of(interview).remaining) < fewest_left:
                fewest_left, last_progress = len(sheet_of(interview).remaining), self.turns
            if self.turns - last_progress >= MAX_TURNS_WITHOUT_ANSWER:
                raise Wedged(f"{MAX_TURNS_WITHOUT_ANSWER} turns in a row settled no question.")
            if self.turns >= MAX_TURNS:
                raise Wedged(f"It was not over after {MAX_TURNS} turns.")
            self._take_turn(interview)
            self.turns += 1
            self.runner.run(run_now(self.id))

    def _take_turn(self, interview: Interview) -> None:
        offers_retry = self._read_page()
        card: Any = next(iter(open_cards(interview.conversation)), None)
        self._has_retried = offers_retry and not self._has_retried
        if self._has_retried:
            conversations.resume(self.visitor, self.id)
        elif card and "offer" in card.input:
            self._answer(card, button=[str(self._choose(state_of(interview)))])
        elif interview.status == Interview.Status.REVIEW and not card:
            if self._at_review:
                self.chat.send(self._at_review.pop(0))
            else:
                confirm(self.visitor, self.id, revision=interview.revision)
        elif card or state_of(interview).open_row or offers_retry:
            # A card that only clarifies is taken to be about the question in hand.
            on_card = sheet_of(interview).row(card.input["fieldName"]) if card else None
            self._reply(on_card or state_of(interview).open_row or sheet_of(interview).remaining[0], card)
        else:
            raise Wedged("Questions are left, but there is no question, card or Retry on the page.")

    def _choose(self, state: State) -> int:
        """Returns the button that is true, or that keeps an answer, or else "Something else"."""

        def is_true(change: Change) -> bool:
            row = state.sheet.row(change.path)
            assert row
            return self.respondent.facts[change.path].truth.holds(
                draft_answer(row, change.outcome), state.shown(change)
            )

        def is_wrong_now(path: str) -> bool:
            row = state.sheet.row(path)
            return bool(
                row and row.answer and not self.respondent.facts[path].truth.holds(row.answer, row.shown)
            )

        buttons = state.offers[0].buttons
        for number, button in enumerate(buttons):
            if (button.changes and all(map(is_true, button.changes))) or is_wrong_now(button.reopens):
                return number
        keeps = [number for number, button in enumerate(buttons) if button.keeps]
        return keeps[0] if keeps else len(buttons)

    def _read_page(self) -> bool:
        """Renders it, since what a model says could break that too. Returns whether it offers Retry."""
        conversation = self.interview.conversation
        request = RequestFactory().get(conversation.get_absolute_url())
        request.user, request.COOKIES = self.visitor.user, self._cookies
        page = resolve(request.path)
        if page.func(request, **page.kwargs).status_code != 200:
            raise Wedged("The page did not open.")
        return can_resume(conversation)

    def _reply(self, row: Row, card: Any | None) -> None:
        offered = [option["label"] for option in card.input["options"]] if card else []
        match self._next_line(row.path):
            case Say(text):
                self.chat.send(text)
            case Skip() if row.path == self.interview.open_key and not row.question.required:
                skip_question(self.visitor, self.id, key=row.path)
            case Skip():
                self.chat.send("skip")
            case Tap(labels):
                picks = self._picks(row.path, labels, offered)
                if card and picks and (len(picks) == 1 or card.input["multiSelect"]):
                    self._answer(card, selected=picks)
                elif card and card.input["allowOther"]:
                    self._answer(card, other=[", ".join(labels)])
                else:
                    self.chat.send(", ".join(labels))

    def _next_line(self, key: str) -> Line:
        lines, times = self.respondent.facts[key].lines, self._asked[key]
        self._asked[key] += 1
        self.repeated += key in self._given
        if times >= len(lines) - 1 + _PATIENCE:
            return Say(self.respondent.gives_up)
        line = lines[min(times, len(lines) - 1)]
        if not isinstance(line, Say) or line.answers:
            self._given |= {key, *(line.also if isinstance(line, Say) else ())}
        return line

    def _picks(self, key: str, labels: Sequence[str], offered: list[str]) -> list[str]:
        """A model that suggests options words them its own way."""
        truth = self.respondent.facts[key].truth
        if set(labels) <= set(offered):
            return list(labels)
        return [label for label in offered if isinstance(truth, Mentions) and truth.fits(label)][:1]

    def _answer(self, card: Any, **fields: list[str]) -> None:
        conversations.answer_card(self.visitor, self.id, call_id=card.id, data=MultiValueDict(fields))
