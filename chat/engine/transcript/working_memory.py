"""The things that tool results touched last, so that the model can tell which is meant by "that page"."""

from chat.engine.core.calls import Entity
from chat.engine.core.text import quote
from chat.models import Conversation

SIZE = 10


def remembered(conversation: Conversation) -> list[Entity]:
    """Returns the entities that tools touched last, most recent first.

    They are read from the current branch, so they follow an edit or a regeneration.
    """
    latest: dict[tuple[str, str], Entity] = {}
    calls = conversation.calls.filter(message__current=True).exclude(entities=[]).order_by("-ended_at", "-pk")
    for entities in calls.values_list("entities", flat=True)[: 20 * SIZE]:
        for entity in (Entity(**fields) for fields in entities):
            latest.setdefault((entity.kind, entity.id), entity)
    return [entity for entity in latest.values() if not entity.gone][:SIZE]


def memory_note(conversation: Conversation) -> str:
    listed = "; ".join(f"{e.kind} {e.id} {quote(e.label)}" for e in remembered(conversation))
    return f"Working memory, most recent first: {listed or 'empty'}."
