"""Works out what a person's replies settle, and what must be said about those that settle nothing."""

from typing import Any

from django.utils.translation import gettext as _

from chat.interview.answers import storing
from chat.interview.answers.answer_sheet import sheet_of
from chat.interview.answers.rows import Row
from chat.interview.interviewer.guided.phrases import (
    find_correction,
    is_more_than_a_name,
    split_answers,
    without_introduction,
)
from chat.interview.interviewer.unrecorded_replies import looks_like_a_question
from chat.interview.models import Interview
from chat.interview.reading.outcomes import NoValue, Unclear, Value


class GuidedTurn:
    def __init__(self, interview: Interview) -> None:
        self.interview = interview
        self.sheet = sheet_of(interview)  # As it will be, once `records` are stored.
        self.records: list[dict[str, Any]] = []
        self.remark = ""
        self.doubted = ""  # The path of the question to ask again.

    def take(self, path: str, text: str) -> None:
        row = next((row for row in self.sheet.remaining if row.path == path), None)
        if correction := find_correction(text, self.sheet, is_answer_due=row is not None):
            self._settle(*correction)
        elif row is None:
            self.remark = self._explain_stray()
        elif looks_like_a_question(text) and row.question.reads_any_words and not self.interview.misses:
            self._doubt(row, _("I can take answers here, but I can’t answer questions."), row.question.why)
        else:
            for part in split_answers(text, row, self.sheet):
                self._settle(*part)

    def refuse(self, path: str, problem: str) -> None:
        if row := self.sheet.row(path):
            unchanged = _("“%(label)s” is unchanged.") % {"label": row.label} if row.answer else ""
            self._doubt(row, problem, unchanged)

    def explain_files(self, *, came_with_words: bool) -> None:
        kept = _(
            "Reading a file needs a model, and I’m working without one. "
            "I’ve kept what you sent for the people who run this interview."
        )
        words = _("I haven’t taken the words with it as an answer.") if came_with_words else ""
        self.remark = " ".join(filter(None, [kept, words, self.remark]))

    def next_row(self) -> Row | None:
        askable = {row.path: row for row in self.sheet.askable}
        preferred = [path for path in (self.doubted, self.interview.open_key) if path in askable]
        return next((askable[path] for path in [*preferred, *askable]), None)

    def _settle(self, row: Row, text: str) -> None:
        value = without_introduction(text, row)
        reading = storing.read(self.interview, row, value)
        is_first_try = row.answer is None and not self.interview.misses
        if is_first_try and isinstance(reading, Value) and is_more_than_a_name(text, row):
            self._doubt(row, _("Could you give me just the name?"))
        elif isinstance(reading, Unclear) and reading.cause == "limit":
            self.refuse(row.path, reading.question)
        elif isinstance(reading, Unclear):
            has_a_way_out = self.interview.misses and isinstance(row.accept(NoValue("unknown")), NoValue)
            self._doubt(row, reading.question, _("You can also say “don’t know”.") if has_a_way_out else "")
            if row.answer:
                unchanged = _("“%(label)s” is unchanged. To change it, say it in full or use Edit.")
                self.remark = unchanged % {"label": row.label}
        elif storing.must_explain(self.interview, row, reading):
            why = row.question.why or _("This one really helps, and a rough answer is fine.")
            self._doubt(row, why, _("If you can’t say, tell me “don’t know” and we’ll move on."))
        else:
            state = {"state": reading.state} if isinstance(reading, NoValue) else {"value": value}
            self.records.append({"key": row.path, "said": text, **state})
            self.sheet = self.sheet.with_answer(storing.draft_answer(row, reading))
            self.remark, self.doubted = "", ""

    def _doubt(self, row: Row, *sentences: str) -> None:
        self.doubted, self.remark = row.path, " ".join(filter(None, sentences))

    def _explain_stray(self) -> str:
        if self.sheet.remaining:
            return _("Your last message came before this question, so I haven’t taken it as the answer.")
        if not self.sheet.settled:
            return _("There is nothing more to answer.")
        return _("To change an answer, use Edit, or type its name and the new value: “%(label)s: …”.") % {
            "label": self.sheet.settled[0].label
        }
