from typing import Annotated

import pytest
from pydantic import Field

from chat.engine.core.tools import Tool, tool
from tests.engine.core.agents import OPTIONS, Card


def test_a_typed_function_describes_itself():
    @tool
    def search(context, words: Annotated[str, Field(description="What to find.")], limit: int = 5):
        """Finds pages."""
        return context, words, limit

    assert (search.spec.name, search.spec.description, search.effects) == ("search", "Finds pages.", "once")
    assert search.spec.schema["required"] == ["words"]
    assert search.spec.schema["properties"]["words"]["description"] == "What to find."
    assert search.function("context", search.input_model(words="tea")) == ("context", "tea", 5)


def test_a_lone_pydantic_parameter_is_the_whole_input():
    @tool(name="showCard", says="question")
    def show(card: Card):
        """Shows a card."""
        return card

    card = Card(question="Which?", options=OPTIONS)
    assert (show.name, show.input_model, show.spec.streams_input) == ("showCard", Card, True)
    assert show.function(None, card) is card


def test_an_untyped_parameter_is_named():
    with pytest.raises(TypeError, match="needs a type for words"):
        tool(lambda words: words)


async def wait(context, value):
    return value


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"name": "two words"}, "must be 1 to 64"),
        ({"description": " "}, "needs a description"),
        ({"effects": "none"}, "effects must be one of"),
        ({"effects": "database", "function": wait}, "cannot be async"),
    ],
)
def test_a_badly_defined_tool_is_refused_with_the_reason(change, words):
    with pytest.raises(ValueError, match=words):
        Tool(**{"name": "ask", "description": "Asks.", "input_model": Card, **change})
