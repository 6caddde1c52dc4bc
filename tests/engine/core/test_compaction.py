from chat.engine.core.agent import BaseAgent
from chat.engine.core.loop import Loop
from chat.engine.core.memory import MemoryJournal
from chat.engine.core.size import estimate_input
from chat.engine.core.steps import Ending, Said
from chat.engine.core.tools import tool
from chat.testing import ScriptedModel, Thinking, ToolUse, Turn


@tool(effects="database")
def look():
    """Looks."""
    return "Something. " * 10


class Talker(BaseAgent):
    tools = [look]
    context_budget = 700


async def test_a_chat_of_500_turns_stays_within_its_budget_and_every_request_is_valid():
    def reply(prompt):
        if prompt.instructions.startswith("Summarise"):
            return "They talked."
        return Turn(Thinking(), ToolUse("look") if prompt.said and prompt.said[0].endswith("0") else "Yes.")

    model, journal = ScriptedModel(reply), MemoryJournal("Talk.", [look.spec])
    for turn in range(500):
        journal.said.append(Said(f"Turn {turn}"))
        assert await Loop(Talker(), None, journal, model).run() is Ending.DONE
    assert model.rejections == []
    assert max(estimate_input(request) for request in model.requests if request.tools) <= 700
    assert model.requests[-1].said == ["Turn 499"]
