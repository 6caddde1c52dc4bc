import json

from chat.engine.core.parts import (
    Note,
    Opaque,
    Reasoning,
    Text,
    ToolCall,
    ToolResult,
    dump_parts,
    load_parts,
    text_of,
)

PARTS = (
    Text("One", raw="{}"),
    Note("A note"),
    Reasoning("Hm", raw="{}"),
    Text("\n"),
    ToolCall("c1", "add", "{"),
    ToolResult("c1", "No.", is_error=True),
    Opaque("{}"),
    Text("Two"),
)


def test_every_part_survives_being_stored_as_json():
    assert load_parts(json.loads(json.dumps(dump_parts(PARTS)))) == PARTS


def test_the_text_of_a_message_is_only_what_the_person_may_read():
    assert text_of(PARTS) == "One\n\nTwo"
