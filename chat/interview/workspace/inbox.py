"""A journey's interviews as a table, and as files."""

import json
from collections.abc import AsyncIterator, Iterator
from datetime import date, datetime, time, timedelta
from itertools import groupby
from typing import Any

from django import forms
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse, StreamingHttpResponse
from django.utils import timezone
from django.utils.http import content_disposition_header
from django.utils.text import smart_split
from django.utils.translation import gettext_lazy as _

from chat.agents import in_database
from chat.interview.answers.answer_sheet import ending_of, sheet_of
from chat.interview.models import Answer, Interview, Journey
from chat.interview.outbound.columns import ENDING, Columns, columns_of
from chat.interview.outbound.exports import EXPORTS
from chat.interview.question_types.base.question import Question
from chat.interview.reading.text import comparable
from chat.interview.workspace.pages import render_page

PAGE_SIZE = 50
_MOST_CATEGORIES = 200  # For a question to be offered in the filter.
_MEDIA_TYPES = {"csv": "text/csv; charset=utf-8", "json": "application/json"}


class Filters(forms.Form):
    q = forms.CharField(label=_("Search"), required=False, max_length=200, widget=forms.SearchInput)
    status = forms.ChoiceField(
        label=_("Status"), required=False, choices=[("", _("Any")), *Interview.Status.choices]
    )
    picked = forms.ChoiceField(label=_("Picked"), required=False)
    since = forms.DateField(label=_("From"), required=False, widget=forms.DateInput({"type": "date"}))
    until = forms.DateField(label=_("To"), required=False, widget=forms.DateInput({"type": "date"}))

    def __init__(self, data: Any, columns: Columns) -> None:
        super().__init__(data, label_suffix="")
        items = [
            place.item for spec in columns.specs.values() for place in spec.outline.scope.places.values()
        ]
        questions = {item.key: item for item in items if isinstance(item, Question)}
        self.fields["picked"].choices = [  # type: ignore[attr-defined]
            ("", _("Anything")),
            *(
                (str(q), [(f"{q.key}:{name}", label) for name, label in q.categories.items()])
                for q in questions.values()
                if 0 < len(q.categories) <= _MOST_CATEGORIES
            ),
        ]

    def apply(self, journey: Journey) -> QuerySet[Interview]:
        interviews = journey.interviews.all()
        if not self.is_valid():
            return interviews.none()
        chosen = self.cleaned_data
        for word in list(smart_split(chosen["q"]))[:8]:
            interviews = interviews.filter(search_text__contains=comparable(word.strip('"')))
        if chosen["status"]:
            interviews = interviews.filter(status=chosen["status"])
        if chosen["picked"]:
            key, _colon, label = chosen["picked"].partition(":")
            answers = Answer.objects.filter(
                counted_in=journey, key=key, picks__contains=json.dumps(label)
            ).exclude(picks="")
            interviews = interviews.filter(pk__in=answers.values("interview"))
        if chosen["since"]:
            interviews = interviews.filter(started_at__gte=_midnight(chosen["since"]))
        if chosen["until"] and chosen["until"] < date.max:
            interviews = interviews.filter(started_at__lt=_midnight(chosen["until"] + timedelta(days=1)))
        return interviews


def inbox(request: HttpRequest, journey: Journey) -> HttpResponse:
    columns = Columns(journey)
    filters = Filters(request.GET, columns)
    page = Paginator(filters.apply(journey).order_by("-started_at", "-pk"), PAGE_SIZE).get_page(
        request.GET.get("page")
    )
    interviews = list(page)
    columns.fill_sheets(interviews)
    # Today's questions in today's order, and then those that earlier versions asked.
    current = columns_of(columns.specs[journey.published_id]) if journey.published_id else []
    keys = list(dict.fromkeys([*(column.key for column in current), *columns.latest]))
    rows = []
    for interview in interviews:
        cells = _cells(interview)
        rows.append((interview, [cells.get(key) for key in keys]))
    questions = [columns.latest[key].label for key in keys]
    return render_page(
        request, "inbox", journey, str(_("Inbox")), filters=filters, page=page, rows=rows, questions=questions
    )


def export(request: HttpRequest, journey: Journey, format: str) -> StreamingHttpResponse:
    if format not in EXPORTS:
        raise Http404
    disposition = content_disposition_header(True, f"{journey.slug}-{timezone.localdate()}.{format}")
    return StreamingHttpResponse(
        _one_by_one(EXPORTS[format](journey)),
        _MEDIA_TYPES[format],
        headers={"Content-Disposition": disposition},
    )


async def _one_by_one(chunks: Iterator[str]) -> AsyncIterator[str]:
    """Under ASGI, Django would read a plain iterator to its end before it sent any of it."""
    while chunk := await in_database(lambda: next(chunks, "")):
        yield chunk


def _midnight(day: date) -> datetime:
    return timezone.make_aware(datetime.combine(day, time.min))


def _cells(interview: Interview) -> dict[str, dict[str, Any]]:
    """Returns what the table shows under each key. A repeat's answers share one cell."""
    sheet, cells = sheet_of(interview), {}
    for key, rows in groupby(sheet.settled, lambda row: row.path.partition("[")[0]):
        listed = list(rows)
        is_answered = any(row.answer and row.answer.state == Answer.State.ANSWERED for row in listed)
        cells[key] = {"shown": ", ".join(row.shown for row in listed), "is_answered": is_answered}
    if ending := ending_of(interview):
        cells[ENDING] = {"shown": str(ending.item), "is_answered": True}
    return cells | {value.path: {"shown": value.shown, "is_answered": True} for value in sheet.derived()}
