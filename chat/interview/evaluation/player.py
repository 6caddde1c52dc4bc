"""One respondent at one interview: the page's own commands, with this process in place of the queue."""

import asyncio
import uuid
from collections.abc import Sequence
from typing import Any

from django.contrib.auth.models import AnonymousUser
from django.test import RequestFactory
from django.urls import resolve
from django.utils.datastructures import MultiValueDict

from chat import conversations
from chat.conversations import Refusal, Visitor, can_resume, open_cards, run_now
from chat.interview.answers.answer_sheet import sheet_of
from chat.interview.answers.rows import Row
from chat.interview.answers.storing import draft_answer
from chat.interview.evaluation.script import Enter, Mentions, Respondent, Say, Skip, Tap
from chat.interview.evaluation.speaker import Speaker
from chat.interview.evaluation.uploads import upload_named
from chat.interview.interviewer.state import Change, State, state_of
from chat.interview.models import Interview, Version
from chat.interview.reading.text import fold
from chat.interview.respondent.commands import confirm, skip_question, start_interview

MAX_INPUTS_A_QUESTION = 10
MAX_INPUTS_WITHOUT_ANSWER = 10


class Wedged(Exception):
    """A person could not have got any further."""


class Player:
    def __init__(self, respondent: Respondent, version: Version, runner: asyncio.Runner) -> None:
        self.respondent, self.runner = respondent, runner
        self._cookies = {"journey_guest": uuid.uuid4().hex}
        self.visitor = Visitor.of(AnonymousUser(), self._cookies)
        self.id = start_interview(self.visitor, version=version, hidden=respondent.hidden).pk
        self.chat, self.speaker = conversations.get(self.id), Speaker(respondent)
        self.inputs = self.follow_up_inputs = 0
        self.refusals: list[str] = []
        self._has_retried = False

    @property
    def interview(self) -> Interview:
        return Interview.objects.get(pk=self.id)

    def play(self) -> None:
        """Returns once they have confirmed."""
        settled: set[str] = set()
        revision = last_progress = 0
        while (interview := self.interview).status != Interview.Status.COMPLETED:
            sheet = sheet_of(interview)
            # At the review nothing is left to settle, and a correction is the only progress.
            is_corrected = sheet.is_complete and interview.revision > revision
            if is_corrected or not settled.issuperset(sheet.answers):
                settled, last_progress = settled.union(sheet.answers), self.inputs
            revision = interview.revision
            if self.inputs - last_progress >= MAX_INPUTS_WITHOUT_ANSWER:
                raise Wedged(f"{MAX_INPUTS_WITHOUT_ANSWER} inputs in a row settled no question.")
            if self.inputs >= MAX_INPUTS_A_QUESTION * max(len(sheet.rows), len(self.respondent.facts), 1):
                raise Wedged(f"It was not over after {self.inputs} inputs.")
            self._take_turn(interview)
            self.inputs += 1
            self.runner.run(run_now(self.id))

    def _take_turn(self, interview: Interview) -> None:
        offers_retry, state = self._read_page(), state_of(interview)
        card: Any = next(iter(open_cards(interview.conversation)), None)
        on_card = state.sheet.row(card.input.get("fieldName", "")) if card else None
        # A card that only clarifies is taken to be about the question in hand.
        row = on_card or state.open_row or next(iter(state.sheet.remaining), None)
        self._has_retried = offers_retry and not self._has_retried
        self.follow_up_inputs += bool(row and row.follows)
        if self._has_retried:
            conversations.resume(self.visitor, self.id)
        elif card and "offer" in card.input:
            self._answer(card, {"button": [str(self._choose(state))]})
        elif interview.status == Interview.Status.REVIEW and not (card and row):
            if text := self.speaker.at_review():
                self.chat.send(text)
            else:
                confirm(self.visitor, self.id, revision=interview.revision)
        elif row and (card or state.open_row or offers_retry):
            self._reply(row, card)
        else:
            raise Wedged("Questions are left, but there is no question, card or Retry on the page.")

    def _choose(self, state: State) -> int:
        """Returns the button that is true, or that keeps an answer, or else "Something else"."""

        def is_true(change: Change) -> bool:
            row = state.sheet.row(change.path)
            assert row
            if isinstance(reply := self.speaker.follow_ups.get(row.path), Say):
                return fold(reply.text) == fold(change.said)
            truth = self.speaker.belief_about(row.path)
            return bool(truth and truth.holds(draft_answer(row, change.outcome), state.shown(change)))

        def is_wrong_now(path: str) -> bool:
            row, truth = state.sheet.row(path), self.speaker.belief_about(path)
            return bool(row and row.answer and truth and not truth.holds(row.answer, row.shown))

        buttons = state.offers[0].buttons
        for number, button in enumerate(buttons):
            if (button.changes and all(map(is_true, button.changes))) or is_wrong_now(button.reopens):
                return number
        keeps = [number for number, button in enumerate(buttons) if button.keeps]
        return keeps[0] if keeps else len(buttons)

    def _read_page(self) -> bool:
        """Renders the page, since what a model says could break that too. Returns whether it offers Retry."""
        conversation = self.interview.conversation
        request = RequestFactory().get(conversation.get_absolute_url())
        request.user, request.COOKIES = self.visitor.user, self._cookies
        page = resolve(request.path)
        if page.func(request, **page.kwargs).status_code != 200:
            raise Wedged("The page did not open.")
        return can_resume(conversation)

    def _reply(self, row: Row, card: Any | None) -> None:
        match self.speaker.reply_to(row):
            case Say(text):
                self.chat.send(text)
            case Skip() if row.path == self.interview.open_key and not row.question.required:
                skip_question(self.visitor, self.id, key=row.path)
            case Skip():
                self.chat.send("skip")
            case Tap(labels):
                self._tap(row, card, labels)
            case Enter(value) if card and "control" in card.input:
                self._enter(row, card, value)
            case Enter(value):
                self.chat.send(row.question.as_typed(value))

    def _tap(self, row: Row, card: Any | None, labels: Sequence[str]) -> None:
        offered = [option["label"] for option in card.input["options"]] if card else []
        picks = self._picks(row.path, labels, offered)
        if card and picks and (len(picks) == 1 or card.input["multiSelect"]):
            self._answer(card, {"selected": picks})
        elif card and card.input["allowOther"]:
            self._answer(card, {"other": [", ".join(labels)]})
        else:
            self.chat.send(", ".join(labels))

    def _enter(self, row: Row, card: Any, value: Any) -> None:
        question = row.question
        shown = question.show(value)
        if question.labels != state_of(self.interview).question(row).labels:  # A model suggested its own.
            self._tap(row, card, [shown])
            return
        # A control that is never filled in ahead, as for consent, has no form data.
        fields = question.form_data(value) or {"selected": [shown]}
        files = [upload_named(shown)] if question.takes_a_file else []
        try:
            self._answer(card, {**fields, "by": ["value"]}, files)
        except Refusal as refusal:
            self.refusals.append(f"The card for {row.path} refused {shown!r}: {refusal}")

    def _picks(self, key: str, labels: Sequence[str], offered: list[str]) -> list[str]:
        """Returns the offered labels to tap, allowing for a model that words its options its own way."""
        truth = self.respondent.facts[key].truth
        if set(labels) <= set(offered):
            return list(labels)
        return [label for label in offered if isinstance(truth, Mentions) and truth.fits(label)][:1]

    def _answer(self, card: Any, fields: dict[str, list[str]], files: Sequence[Any] = ()) -> None:
        data = MultiValueDict(fields)
        conversations.answer_card(self.visitor, self.id, call_id=card.id, data=data, files=files)
