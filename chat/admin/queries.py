"""Counts and search for the list of conversations.

They use subqueries, since joins would multiply the rows.
"""

from django.contrib.auth import get_user_model
from django.db.models import Case, Count, Exists, OuterRef, Q, QuerySet, Subquery, Value, When
from django.db.models.functions import Coalesce
from django.utils.text import smart_split

from chat.engine.core.steps import Ending
from chat.engine.core.text import clean
from chat.engine.spending.totals import tokens_of_each
from chat.models import Conversation, Input, Message, ToolCall

# Anything shorter, such as "cafe", would match ids by chance.
_SHORTEST_ID = 8


def with_counts(conversations: QuerySet[Conversation]) -> QuerySet[Conversation]:
    """Annotates each conversation with its `state`, `message_count` and `token_count`.

    It counts the messages that the person sees, and every token in the ledger.
    """
    messages = Message.objects.filter(conversation=OuterRef("pk")).values("conversation")
    seen = messages.filter(Q(role="assistant") | Q(from_person=True), current=True)
    open_calls = ToolCall.objects.filter(conversation=OuterRef("pk"), ended_at=None, message__current=True)
    return conversations.annotate(
        message_count=Coalesce(Subquery(seen.annotate(total=Count("pk")).values("total")), 0),
        token_count=tokens_of_each(),
        state=Case(
            When(last_run__ending="", then=Value("working")),
            When(last_run__ending=Ending.FAILED, then=Value("failed")),
            When(Exists(open_calls), then=Value("waiting")),
            default=Value("idle"),
        ),
    )


def search(conversations: QuerySet[Conversation], query: str) -> QuerySet[Conversation]:
    """Returns the conversations that contain every word, or phrase in double quotes, of the query."""
    for word in smart_split(clean(query)):
        conversations = conversations.filter(_mentions(word.strip('"')))
    return conversations


def _mentions(term: str) -> Q:
    in_text = {"conversation": OuterRef("pk"), "text__icontains": term}
    found = (
        Q(title__icontains=term)
        | Q(**{f"user__{get_user_model().USERNAME_FIELD}__icontains": term})
        | Q(Exists(Message.objects.filter(**in_text)))
        | Q(Exists(Input.objects.filter(message=None, **in_text)))
    )
    return found | Q(id__istartswith=term) if len(term) >= _SHORTEST_ID else found
