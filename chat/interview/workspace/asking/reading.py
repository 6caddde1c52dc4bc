"""Makes the boxes that hold people's words, and logs each interview that is read."""

from collections.abc import Collection
from typing import Any
from uuid import UUID

from django.db.models import F, QuerySet
from django.template.defaultfilters import floatformat
from django.utils.text import Truncator, smart_split
from django.utils.translation import gettext as _

from chat.agents import ToolError
from chat.interview.access.activity import Action, log_once
from chat.interview.answers.copies import hold_against_erasure
from chat.interview.answers.privacy import has_become_private
from chat.interview.models import Answer, Journey
from chat.interview.question_types.base.probe import MAX_FOLLOW_UPS
from chat.interview.question_types.base.question import Question
from chat.interview.reading.text import searchable
from chat.interview.workspace.asking.arguments import ReadAnswers, ReadInterview
from chat.interview.workspace.asking.boxes import Box, Quote
from chat.interview.workspace.asking.scope import Scope

MAX_QUOTES = 20
MAX_QUOTED_ANSWER_LENGTH = 600
MAX_SEARCHED_WORDS = 8


def read_answers(scope: Scope, request: ReadAnswers, user: Any) -> Box:
    filters = scope.filters(request)
    words = [searchable(word.strip('"')) for word in smart_split(request.words)]
    if len(words) > MAX_SEARCHED_WORDS:
        raise ToolError(f"Search for up to {MAX_SEARCHED_WORDS} words at once.")
    if request.question:
        fields = [scope.field(request.question)]
    else:
        fields = [field for field in scope.fields.values() if words or field.chart == "latest"]
    answers = _answers_to(scope, [field.name for field in fields if field.question])
    for word in words:
        answers = answers.filter(search_text__contains=word)
    if filters.is_narrowed:
        answers = answers.filter(interview__in=filters.interviews.values("pk"))
    box = Box.about(fields[0].heading if request.question else _("What people wrote"), filters)
    box.url = ""  # The inbox finds interviews, so its count would differ. Each quote has its own link.
    if words:
        box.conditions.append(_("With the words: %(words)s") % {"words": request.words})
    _add_quotes(box, scope, answers.order_by("-pk"), request.skip, user)
    if box.notes:
        box.notes.append(_("These are the latest, not a fair sample."))
    return box


def read_interview(scope: Scope, request: ReadInterview, user: Any) -> Box:
    if not scope.journey.interviews.filter(pk=request.id).exists():
        raise ToolError("This journey has no interview with that id.")
    answers = _answers_to(scope, [name for name, field in scope.fields.items() if field.question])
    box = Box(_("One interview"))
    _add_quotes(box, scope, answers.filter(interview=request.id).order_by("pk"), request.skip, user)
    return box


def _answers_to(scope: Scope, names: Collection[str]) -> QuerySet[Answer]:
    """Returns the answers to those questions, and to their follow-ups."""
    follow_ups = [f"{name}~{number}" for name in names for number in range(1, MAX_FOLLOW_UPS + 1)]
    return Answer.objects.filter(
        counted_in=scope.journey, question__in=[*names, *follow_ups], state=Answer.State.ANSWERED
    )


def _add_quotes(box: Box, scope: Scope, answers: QuerySet[Answer], skip: int, user: Any) -> None:
    total = answers.count()
    answers = answers.annotate(version_id=F("interview__version"), follow_ups=F("interview__follow_ups"))
    page = list(answers[skip : skip + MAX_QUOTES])
    held = hold_against_erasure({answer.interview_id for answer in page})
    box.quotes = [_quote(scope, answer) for answer in page if answer.interview_id in held]
    box.figures = [(_("Answers found"), floatformat(total, "g"))]
    if 0 < len(page) < total:
        shown = {"first": skip + 1, "last": skip + len(page)}
        box.notes.append(_("Numbers %(first)d to %(last)d were read.") % shown)
    log_reading(user, scope.journey, held)


def log_reading(user: Any, journey: Journey, interview_ids: Collection[UUID]) -> None:
    for interview_id in interview_ids:
        log_once(user, journey.pk, Action.VIEWED, _("Through Ask your results."), interview_id)


def _quote(scope: Scope, answer: Any) -> Quote:
    spec = scope.columns.specs.get(answer.version_id)
    place = spec.outline.at(answer.key) if spec else None
    if not (spec and place and isinstance(place.item, Question)):
        raise ToolError("The journey changed just now. Try again.")
    label, probe = scope.fields[place.name].heading, place.item.probe
    if number := answer.key.partition("~")[2]:
        asked = answer.follow_ups.get(answer.key) or (probe.written(int(number)) if probe else "")
        if answer.follow_ups.get(answer.key) and has_become_private(
            scope.columns.versions[answer.version_id]
        ):
            asked = _("A follow-up")  # A model worded it, and may have echoed what is now private.
        label, said = f"{label} · {asked}", str(answer.value)
    else:
        said = scope.columns.relabelled(place.name, place.item).show(answer.value)
    said = Truncator(said).chars(MAX_QUOTED_ANSWER_LENGTH)
    return Quote.of(scope.journey, answer.interview_id, label, said, answer.recorded_at)
