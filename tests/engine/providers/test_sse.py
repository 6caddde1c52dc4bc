import pytest

from chat.engine.providers.sse import EventReader

STREAM = ": a comment\nevent: one\ndata: é😀\u2028\n\n\ndata:two\ndata:  lines\n\ndata: unfinished\n"


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_events_are_the_same_wherever_the_chunks_split(newline):
    data = STREAM.replace("\n", newline).encode()
    in_two = [[data[:at], b"", data[at:]] for at in range(len(data))]

    for chunks in [*in_two, [bytes([byte]) for byte in data]]:
        reader = EventReader()
        assert [event for chunk in chunks for event in reader.feed(chunk)] == ["é😀\u2028", "two\n lines"]
