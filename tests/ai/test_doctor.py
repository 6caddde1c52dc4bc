import io

import pytest
from django.core.management import CommandError, call_command

from chat.engine.core.model import Usage
from chat.management.commands.doctor import Command
from chat.testing import HttpError, Thinking, ToolUse, Turn

CARD = ToolUse("askUser", {"question": "Which?", "options": [{"label": "89"}, {"label": "97"}]})
THOUGHT = Turn(Thinking("89 times 97"), CARD)


def verdicts(output):
    return [line[20:].partition(":")[0] for line in output.getvalue().splitlines()[1:]]


@pytest.mark.parametrize(("first", "thinking"), [(THOUGHT, "ok"), (CARD, "not checked")])
def test_a_sound_model_passes(claude, first, thinking):
    claude.add(first, "You picked 97.")

    call_command(Command(), stdout=(output := io.StringIO()))

    assert verdicts(output) == ["ok", "ok", thinking, "ok"]


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ([HttpError(401)], ["FAILED"]),
        (["89 and 97."], ["FAILED"]),
        ([THOUGHT, HttpError(400)], ["ok", "FAILED"]),
        ([THOUGHT, "Thanks."], ["ok", "FAILED", "ok", "ok"]),
        ([THOUGHT, Turn("97.", usage=Usage(6000, 3))], ["ok", "ok", "ok", "FAILED"]),
        (
            [THOUGHT, HttpError(400, "bound to a different conversation"), Turn(Thinking("Hm"), "97.")],
            ["ok", "ok", "FAILED", "ok"],
        ),
    ],
)
def test_each_check_can_fail(claude, script, expected):
    claude.add(*script)

    with pytest.raises(CommandError, match="Failed"):
        call_command(Command(), stdout=(output := io.StringIO()))

    assert verdicts(output) == expected


def test_without_a_key_it_says_so():
    with pytest.raises(CommandError, match="ANTHROPIC_API_KEY"):
        call_command(Command())
