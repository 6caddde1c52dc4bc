"""Fills a sample journey with generated answers, to give the inbox and the findings something to show."""

from datetime import timedelta
from importlib.resources import files
from random import Random
from typing import Any

from django.db import transaction
from django.utils import timezone

from chat import conversations
from chat.conversations import Conflict, locked, withdraw_cards
from chat.interview.agent import Interviewer
from chat.interview.answers.answer_sheet import interview_of, sheet_of
from chat.interview.definitions.journey_file import read_journey
from chat.interview.definitions.publishing import publish
from chat.interview.interviewer.events import Confirmed, Edited, Shown
from chat.interview.interviewer.state import Change
from chat.interview.interviewer.transitions import carry_out
from chat.interview.models import Answer, Interview, Journey, Version

SLUG = "demo"
GENERATED_BY = "journey demo (generated, not a person)"
INTERVIEWS, DAYS = 60, 30
_FINISHING = 0.85
_REASONS = ["A check-up", "A check-up", "A repair", "A repair", "A repair", "Advice", "To collect an order"]
_PROBLEMS = [
    "The waiting time was too long, and nobody said why.",
    "I had an appointment, but the waiting time was still over half an hour.",
    "The final price was higher than the quote.",
    "Nobody explained the final price until I came to pay.",
    "There was nowhere to park.",
    "I rang three times and nobody answered the phone.",
]
_PRAISE = [
    "Friendly staff, who took the time to listen.",
    "Friendly staff and a fair price.",
    "Everything was explained clearly before the work began.",
    "The options were explained clearly, with no pressure to buy.",
    "It was ready a day early.",
    "Booking online was easy.",
]


@transaction.atomic
def create() -> Journey:
    if Journey.objects.filter(slug=SLUG).exists():
        raise Conflict(
            f"There is a journey named {SLUG} already. If it is the sample, `--remove` takes it away."
        )
    version = publish(read_journey(files("chat.interview").joinpath(f"journeys/{SLUG}.json").read_bytes()))
    chance = Random(1)
    for _ in range(INTERVIEWS):
        _add_interview(version, chance)
    return version.journey


@transaction.atomic
def remove() -> tuple[int, int]:
    """Erases the generated interviews, and their journey unless people have answered it too.

    Returns how many were erased, and how many of people's are left.
    """
    generated = list(Interview.objects.filter(entered_by=GENERATED_BY).values_list("pk", "journey"))
    for pk, _journey in generated:
        conversations.erase(pk)
    journeys = Journey.objects.filter(pk__in={journey for _pk, journey in generated})
    left = Interview.objects.filter(version__journey__in=journeys)
    if answered := left.exclude(journey=None).count():
        return len(generated), answered
    for preview in left.values_list("pk", flat=True):
        conversations.erase(preview)
    journeys.delete()
    return len(generated), 0


def _add_interview(version: Version, chance: Random) -> None:
    """Stores a made-up interview as staff would enter it. No webhook, email or signal follows."""
    values = _made_up(chance)
    questions = len(values) if chance.random() < _FINISHING else chance.randint(1, 3)
    now = timezone.now() - timedelta(days=chance.uniform(0.1, DAYS))
    chat = conversations.start(Interviewer, options={"version": version.pk, "utm": {}, "prefill": {}})
    with locked(chat.id) as conversation:
        withdraw_cards(conversation)
        interview = interview_of(conversation)
        interview.entered_by, interview.started_at, interview.started_on = GENERATED_BY, now, now.date()
        while (row := next(iter(sheet_of(interview).askable), None)) and len(
            sheet_of(interview).answers
        ) < questions:
            source = Answer.Source.TAPPED if row.question.labels else Answer.Source.TYPED
            carry_out(interview, Edited(Change(path=row.path, value=values[row.path], source=source)))
            now += timedelta(seconds=chance.uniform(3, 8) * (1 if row.question.labels else 4))
            interview.answers.filter(key=row.path).update(recorded_at=now)
        if row:
            carry_out(interview, Shown(row.path))
        else:
            interview.status, interview.completed_at = Interview.Status.COMPLETED, now
            carry_out(interview, Confirmed())
        interview.save_with_conversation()


def _made_up(chance: Random) -> dict[str, Any]:
    wait = min(round(chance.expovariate(1 / 15)), 90)
    rating = max(0, min(10, round(chance.gauss(9.5 - wait / 8, 1.5))))
    return {
        "reason": chance.choice(_REASONS),
        "rating": rating,
        "wait": wait,
        "problem": chance.choice(_PROBLEMS[:2] if wait > 30 else _PROBLEMS[2:]),
        "praise": chance.choice(_PRAISE),
        "again": chance.uniform(2, 8) < rating,
    }
