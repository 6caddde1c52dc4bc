"""What a model is sent of one interview, and which of those words it may quote."""

import json
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from chat.interview.analysis.quotations import as_said
from chat.interview.answers.answer_sheet import worded_for_staff
from chat.interview.answers.privacy import shareable_rows, shareable_words
from chat.interview.answers.rows import Row
from chat.interview.models import Analysis, Answer, Interview, Journey
from chat.interview.outbound.columns import Columns
from chat.interview.text import digest

MAX_THEMED_LENGTH = 4000
MAX_SUMMARISED_LENGTH = 40_000
MAX_QUOTE_LENGTH = 500


@dataclass(frozen=True)
class Excerpt:
    interview_id: UUID
    content: Any  # For the prompt. Empty if there is nothing to send.
    words: list[str]  # The person's answers.

    @property
    def digest(self) -> str:
        return digest(json.dumps([self.content, self.words]))

    def find(self, quote: str) -> str:
        """Returns the quote as the person wrote it, or "" if it is in none of their answers."""
        return as_said(quote, self.words) if len(quote) <= MAX_QUOTE_LENGTH else ""


def excerpts_of(analysis: Analysis, interview_ids: Collection[UUID]) -> list[Excerpt]:
    """Returns an excerpt of each interview that the analysis still covers, without what is private now."""
    rows = Interview.objects.filter(pk__in=interview_ids, journey=analysis.journey_id).order_by("pk")
    if not analysis.question:
        rows = rows.filter(status=Interview.Status.COMPLETED)
    interviews = list(rows.defer("search_text", "derived"))
    if interviews:
        journey = Journey.objects.select_related("published").defer("draft").get(pk=analysis.journey_id)
        Columns(journey).fill_sheets(interviews)
    return [excerpt_of(interview, analysis.question) for interview in interviews]


def excerpt_of(interview: Interview, question: str) -> Excerpt:
    """Returns its words for that question's themes, or with no question its answers for a summary."""
    with worded_for_staff(interview):
        rows = [row for row in shareable_rows(interview) if not row.follows and not row.entry]
        if question:
            return _for_themes(interview, [row for row in rows if row.place.name == question])
        return _for_a_summary(interview, rows)


def _for_themes(interview: Interview, rows: list[Row]) -> Excerpt:
    # The follow-ups' own wording stays out, since it may echo an answer that has since become private.
    words = _answers(one for row in rows for one in [row] * row.worded.is_free_text + row.follow_ups)
    chosen = _answers(row for row in rows if not row.worded.is_free_text)
    content = {"said": list(_clipped(words, MAX_THEMED_LENGTH))}
    if chosen:
        content["chose"] = list(_clipped(chosen, MAX_QUOTE_LENGTH))
    return Excerpt(interview.pk, content if words else {}, words)


def _for_a_summary(interview: Interview, rows: list[Row]) -> Excerpt:
    words = _answers(one for row in rows for one in [row, *row.follow_ups])
    if not words or interview.status != Interview.Status.COMPLETED:
        return Excerpt(interview.pk, [], [])
    texts = _clipped((text for pair in shareable_words(interview) for text in pair), MAX_SUMMARISED_LENGTH)
    pairs = zip(texts, texts, strict=False)
    return Excerpt(interview.pk, [{"question": asked, "answer": given} for asked, given in pairs], words)


def _answers(rows: Iterable[Row]) -> list[str]:
    return [row.shown for row in rows if row.answer and row.answer.state == Answer.State.ANSWERED]


def _clipped(texts: Iterable[str], length: int) -> Iterator[str]:
    """Yields the texts until they come to that length together."""
    for text in texts:
        if length <= 0:
            return
        yield text[:length]
        length -= len(text)
