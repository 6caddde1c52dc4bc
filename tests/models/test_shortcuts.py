"""The shortcuts on the hot paths must do what the ORM would."""

import pytest
from django.db import DatabaseError
from django.db.models import F

from chat.models import Conversation, Message, Run
from chat.models.compiled import IsAmong, compiled


def values(row):
    return {field.attname: getattr(row, field.attname) for field in row._meta.concrete_fields}


def test_a_compiled_query_gives_the_rows_that_the_orm_gives(start_chat, claude, django_assert_num_queries):
    @compiled(Conversation, "last_run", "user")
    def find(ids):
        return Conversation.objects.filter(IsAmong(F("pk"), ids)).order_by("created_at")

    claude.add("100% sure")
    answered, empty, _other = start_chat(), start_chat(), start_chat()
    answered.say("Hello %s")
    expected = [values(row) for row in (answered.conversation, answered.conversation.last_run)]

    with django_assert_num_queries(1):
        first, second = find([answered.id, empty.id])
        assert [values(first), values(first.last_run)] == expected
        assert (second.last_run, second.user.username) == (None, "member")


def test_a_saved_row_reads_back_as_it_was(start_chat):
    message = Message(conversation=start_chat().conversation, depth=0, epoch=0, revision=1, role="user")
    message.content = [{"kind": "text", "text": "100%s “é”"}]
    message.save()
    message.text, message.revision = "Not saved", 2
    message.save(update_fields=["revision"])

    assert values(Message.objects.get()) == {**values(message), "text": ""}


def test_saving_a_deleted_row_fails_and_does_not_bring_it_back(start_chat):
    run = Run(conversation=start_chat().conversation)
    run.save()
    Run.objects.all().delete()

    with pytest.raises(DatabaseError, match="deleted"):
        run.save()
    assert not Run.objects.exists()
