"""Keeps an interview out of its journey's results until there is a sign of a person in it.

Every list, count and export finds interviews by `Interview.journey`, so one that waits has none there, as a
preview has none. Its version still names the journey.
"""

from django.db.models import QuerySet

from chat.conversations import Visitor
from chat.interview.answers.alerts import tell_staff
from chat.interview.models import Interview


def begin(interview: Interview) -> None:
    """Puts a waiting interview in the results. Call it with the conversation's row locked, and then save."""
    if interview.is_waiting:
        interview.journey = interview.version.journey
        for name in interview.alerts:
            tell_staff(interview, name)


def interviews_of(visitor: Visitor, journey_id: int) -> QuerySet[Interview]:
    """Returns the visitor's interviews on any version of the journey, begun or not, oldest first."""
    theirs = Interview.objects.filter(conversation__in=visitor.conversations(), version__journey=journey_id)
    return theirs.exclude(version__number=None).order_by("started_at")
