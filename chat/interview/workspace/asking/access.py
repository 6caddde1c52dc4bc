"""Who may ask about a journey's results, and go on reading what they were told."""

from typing import Any

from django.db.models import BigIntegerField, Case, JSONField, Q, QuerySet, When
from django.db.models.fields.json import KeyTextTransform
from django.db.models.functions import Cast
from django.db.models.lookups import Exact, In

from chat.agents import Context
from chat.conversations import Conversation
from chat.interview.access.roles import abilities_of, journeys_for

AGENT_NAME = "ask-your-results"
ABILITY = "view_interview"
# Options are stored as text. The CASE keeps Postgres from casting those of other agents, which could fail.
_JOURNEY_ID = Case(
    When(
        agent=AGENT_NAME,
        then=Cast(KeyTextTransform("journey", Cast("options", JSONField())), BigIntegerField()),
    )
)


def may_ask(context: Context, request: Any = None) -> bool:
    """Returns whether the chat's owner may read its journey's interviews now."""
    return bool(context.user) and ABILITY in abilities_of(context.user, context.options.journey)


def readable_chats(user: Any) -> Q:
    """Returns a filter for the chats about journeys whose interviews the user may read."""
    return Q(In(_JOURNEY_ID, journeys_for(user, ABILITY).values("pk")))


def chats_about(journey_id: int) -> QuerySet[Conversation]:
    return Conversation.objects.filter(Exact(_JOURNEY_ID, journey_id), agent=AGENT_NAME)
