"""Works out what a person's replies settle, and what must be said about those that settle nothing."""

from typing import Any

from django.utils.translation import gettext as _

from chat.interview.answers import storing
from chat.interview.interviewer.guided.phrases import (
    find_correction,
    is_more_than_a_name,
    split_answers,
    without_introduction,
)
from chat.interview.interviewer.unrecorded_replies import looks_like_a_question
from chat.interview.models import Interview, Question
from chat.interview.reading import NoValue, Unclear, Value


class GuidedTurn:
    def __init__(self, interview: Interview) -> None:
        self.interview = interview
        self.sheet = interview.sheet  # As it will be, once `records` are stored.
        self.records: list[dict[str, Any]] = []
        self.remark = ""
        self.remark_asks = False
        self.doubted: Question | None = None

    def take(self, key: str, text: str) -> None:
        question = next((q for q in self.sheet.remaining if q.key == key), None)
        if correction := find_correction(text, self.sheet, is_answer_due=question is not None):
            self._settle(*correction)
        elif question is None:
            self.remark = self._explain_stray()
        elif (
            looks_like_a_question(text) and question.type in ("text", "choice") and not self.interview.misses
        ):
            self._doubt(question, _("I can take answers here, but I can’t answer questions."), question.why)
        else:
            for part in split_answers(text, question, self.sheet):
                self._settle(*part)

    def explain_files(self, *, came_with_words: bool) -> None:
        kept = _(
            "Reading a file needs a model, and I’m working without one. "
            "I’ve kept what you sent for the people who run this interview."
        )
        words = _("I haven’t taken the words with it as an answer.") if came_with_words else ""
        self.remark = " ".join(filter(None, [kept, words, self.remark]))

    def next_question(self) -> Question | None:
        remaining = self.sheet.remaining
        for question in (self.doubted, self.interview.open_question):
            if question in remaining:
                return question
        return remaining[0] if remaining else None

    def _settle(self, question: Question, text: str) -> None:
        value = without_introduction(text, question)
        reading = storing.read(question, value, self.interview.offered.get(question.key, ()))
        is_first_try = question in self.sheet.remaining and not self.interview.misses
        if is_first_try and isinstance(reading, Value) and is_more_than_a_name(text, question):
            self._doubt(question, _("Could you give me just the name?"), asks=True)
        elif isinstance(reading, Unclear):
            way_out = _("You can also say “don’t know”.") if self.interview.misses else ""
            self._doubt(question, reading.question, way_out, asks=True)
            if question not in self.sheet.remaining:
                self.remark = _("“%(label)s” is unchanged. To change it, say it in full or use Edit.") % {
                    "label": question
                }
        elif storing.must_explain(self.interview, question, reading):
            why = question.why or _("This one really helps, and a rough answer is fine.")
            self._doubt(question, why, _("If you can’t say, tell me “don’t know” and we’ll move on."))
        else:
            state = {"state": reading.state} if isinstance(reading, NoValue) else {"value": value}
            self.records.append({"key": question.key, "said": text, **state})
            self.sheet = self.sheet.with_answer(storing.draft_answer(question, reading))
            self.remark, self.doubted = "", None

    def _doubt(self, question: Question, *sentences: str, asks: bool = False) -> None:
        self.doubted, self.remark, self.remark_asks = question, " ".join(filter(None, sentences)), asks

    def _explain_stray(self) -> str:
        if self.sheet.remaining:
            return _("Your last message came before this question, so I haven’t taken it as the answer.")
        return _("To change an answer, use Edit, or type its name and the new value: “%(label)s: …”.") % {
            "label": self.sheet.rows[0].question
        }
