"""A few tools, and a way to put an agent, a journal and a script together in one line."""

from pydantic import BaseModel, Field

from chat.engine.core.agent import BaseAgent
from chat.engine.core.loop import Loop
from chat.engine.core.memory import MemoryJournal
from chat.engine.core.retry import Backoff
from chat.engine.core.steps import Said
from chat.engine.core.tools import Tool, tool
from chat.testing import ScriptedModel, ToolUse


class Option(BaseModel):
    label: str


class Card(BaseModel):
    question: str
    options: list[Option] = Field(min_length=2)
    multi_select: bool = Field(False, alias="multiSelect")


@tool(effects="repeatable")
def add(a: int, b: int) -> int:
    """Adds two numbers."""
    return a + b


ask = Tool(name="ask", description="Shows a card.", input_model=Card)

OPTIONS = [{"label": "Tea"}, {"label": "Coffee"}]
ADD = ToolUse("add", {"a": 1, "b": 2})
ASK = ToolUse("ask", {"question": "Which?", "options": OPTIONS})


def make_loop(*script, tools=(add, ask), journal_class=MemoryJournal, **overrides):
    """`overrides` are attributes and hooks of the agent. Its context is a list, for tools to write to."""
    agent = BaseAgent()
    vars(agent).update(tools=tools, **overrides)
    journal = journal_class("Be brief.", [item.spec for item in tools], said=[Said("Hi")])
    return Loop(agent, [], journal, ScriptedModel(*script), Backoff(first_delay=0))


def calls_of(loop):
    return [call for result in loop.journal.results for call in result.calls]
