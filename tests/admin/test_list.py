from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from chat.engine.commands.branches import regenerate
from chat.engine.core.model import Usage
from chat.models import Conversation
from tests.admin.records import LIST, Record, card


@pytest.fixture
def records(db):
    return {
        "idle": Record.chat("baker").send("Sourdough").reply("Feed the **starter** daily."),
        "waiting": Record.chat().send("Paint").reply(card()),
        "failed": Record.chat().send("Weather").fail(),
        "working": Record.chat().send("Trains").send("And 100% of the ferries"),
        "interview": Record.interview(),
    }


def rows(client, **query):
    return client.get(LIST, query).context["cl"].result_list


def found(client, records, **query):
    names = {record.id: name for name, record in records.items()}
    return sorted(names[row.pk] for row in rows(client, **query))


def test_each_conversation_shows_its_state_newest_first(reader, records):
    assert [row.state for row in rows(reader)] == ["waiting", "working", "failed", "waiting", "idle"]
    html = reader.get(LIST).text
    for shown in ("Sourdough", "baker", "Guest", "Assistant", "Interview", "Working", "Waiting"):
        assert f">{shown}<" in html.partition('id="result_list"')[2].partition("</table>")[0]


def test_messages_are_those_on_the_branch_and_tokens_are_all_that_were_spent(reader):
    record = Record.chat().send("Hello").reply("One", usage=Usage(1000, 200, 30, 4))
    regenerate(record.visitor, record.id, message_id=record.row.messages.last().pk)
    record.reply("Two", usage=Usage(10_000))
    Record.interview()

    assert [(row.message_count, row.token_count) for row in rows(reader)] == [(1, 0), (2, 11_234)]
    assert ">11,234<" in reader.get(LIST).text


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ({"agent": "interview"}, ["interview"]),
        ({"agent": "\x00"}, []),
        ({"ending": "failed"}, ["failed"]),
        ({"ending": "waiting"}, ["waiting"]),
        ({"ending": "active"}, ["working"]),
        ({"ending": "\x00"}, []),
        ({"who": "guest"}, ["interview"]),
        ({"who": "user", "ending": "done"}, ["idle"]),
        ({"q": "BAKER"}, ["idle"]),
        ({"q": "starter"}, ["idle"]),
        ({"q": "ferries"}, ["working"]),
        ({"q": "%"}, ["working"]),
        ({"q": "daily sourdough"}, ["idle"]),
        ({"q": '"daily sourdough"'}, []),
        ({"q": '"the ferries"'}, ["working"]),
    ],
)
def test_filters_and_search_narrow_the_list(reader, records, query, expected):
    assert found(reader, records, **query) == expected


def test_search_finds_a_title_an_id_and_the_start_of_an_id(reader, records):
    record = records["failed"]
    Conversation.objects.filter(pk=record.id).update(title="Renamed")
    for term in ("renamed", str(record.id), str(record.id)[:8]):
        assert found(reader, records, q=term) == ["failed"]


def test_the_date_filter_leaves_out_old_conversations(reader, records):
    Conversation.objects.exclude(pk=records["idle"].id).update(updated_at=timezone.now() - timedelta(days=9))
    assert found(reader, records, updated_at__gte=str(timezone.now() - timedelta(days=7))) == ["idle"]


@pytest.mark.parametrize("column", [1, 2, 4, 5, 6, 7])
def test_sorting_by_a_column_keeps_every_row_once(reader, records, column):
    assert found(reader, records, o=f"-{column}") == sorted(records)


def test_the_number_of_queries_does_not_grow_with_the_list(reader, records, django_assert_num_queries):
    with CaptureQueriesContext(connection) as few:
        reader.get(LIST, {"q": "e"})
    expected = len(few)
    for number in range(10):
        Record.chat(f"user{number}").send("Hello").reply("Hello")
    with django_assert_num_queries(expected):
        assert len(rows(reader, q="e")) == 15
