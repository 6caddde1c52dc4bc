from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from chat.engine.access import rate_limits, text_limits
from chat.engine.access.visitors import Visitor
from chat.engine.commands import starting
from chat.engine.core.arguments import MAX_DEPTH
from chat.engine.errors import Refusal, TooMany
from chat.interview.definitions.journey_file import read_journey
from chat.models import Conversation, Tally


def let_time_pass():
    Tally.objects.update(expires_at=timezone.now())


@pytest.fixture
def start_from(member, settings):
    settings.JOURNEY_STARTS_PER_HOUR = 1
    return lambda address: starting.start_conversation(
        Visitor(member, address=address), agent_name="assistant"
    )


def test_a_line_break_is_one_character_as_it_is_in_the_browser():
    assert len(text_limits.clean_text("a\r\n" * 9_999 + "ab")) == 20_000
    with pytest.raises(Refusal, match="20,001 characters"):
        text_limits.clean_text("a\r\n" * 9_999 + "abc")


def test_messages_are_limited_for_each_conversation_until_the_minute_is_over(start_chat, settings):
    settings.JOURNEY_MESSAGES_PER_MINUTE = 2
    talk = start_chat()
    talk.send("One")
    talk.send("Two", key="k")
    with pytest.raises(TooMany, match="wait a minute"):
        talk.send("Three")
    talk.send("Two", key="k")  # A repeat is still acknowledged.
    start_chat().send("Elsewhere")
    let_time_pass()
    talk.send("Four")
    assert [sent.text for sent in talk.conversation.inputs.all()] == ["One", "Two", "Four"]


@pytest.mark.parametrize(
    ("first", "same_network", "another"),
    [
        ("192.0.2.1", "::ffff:192.0.2.1", "192.0.2.2"),
        ("::ffff:192.0.2.1", "::ffff:192.0.2.1", "::ffff:192.0.2.2"),
        ("2001:db8::1", "2001:DB8:0:0:ffff::2", "2001:db8:0:1::1"),
        ("", "", "192.0.2.1"),
    ],
)
def test_starts_are_limited_for_each_address_and_ipv6_network(first, same_network, another, start_from):
    start_from(first)
    with pytest.raises(TooMany, match="in an hour"):
        start_from(same_network)
    start_from(another)
    let_time_pass()
    start_from(same_network)
    assert Conversation.objects.count() == 3


def test_zero_is_no_limit(start_chat, settings):
    settings.JOURNEY_STARTS_PER_HOUR = settings.JOURNEY_MESSAGES_PER_MINUTE = 0
    start_chat().send("Hello")
    assert not Tally.objects.exists()


def test_simultaneous_counts_each_get_a_number_of_their_own(transactional_db):
    def count(_):
        try:
            return rate_limits.tally("a key", timedelta(minutes=1))
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as threads:
        assert sorted(threads.map(count, range(20))) == list(range(1, 21))


@pytest.mark.parametrize("depth", [MAX_DEPTH, 500, 100_000])
def test_a_journey_file_that_is_nested_too_deep_is_refused_with_the_limit(depth):
    with pytest.raises(Refusal, match="nested more than 32 deep"):
        read_journey(b'{"questions": ' + b"[" * depth + b"]" * depth + b"}")
