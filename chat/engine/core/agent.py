"""The settings and hooks of an agent that the loop uses."""

from collections.abc import Sequence
from typing import Generic, TypeVar

from chat.engine.core.model import Effort
from chat.engine.core.steps import Ending, Step, StepResult
from chat.engine.core.stop import StopCondition
from chat.engine.core.tools import Tool, ToolSource

ContextT = TypeVar("ContextT")


class BaseAgent(Generic[ContextT]):
    """An agent, as far as the loop needs one.

    The hooks run inside the journal's transaction, so keep them short.
    """

    instructions: str = ""
    tools: Sequence[Tool | ToolSource] = ()
    effort: Effort | None = None
    max_steps: int = 15
    context_budget: int = 150_000  # In tokens. Past it, older turns are summarised for the model.
    stop_when: Sequence[StopCondition] = ()
    # Whether a call waits for an earlier call's approval, and is skipped unless that call then succeeds.
    calls_in_order: bool = False

    def before_step(self, context: ContextT, step: Step) -> None:
        """Picks the model, changes its settings or adds notes. Called again if that model fails."""

    def after_step(self, context: ContextT, result: StepResult) -> None:
        """Lets the agent act on a finished step.

        It is called once for each, when its server tools have run.
        """

    def goes_on(self, context: ContextT, ending: Ending) -> bool:
        """Returns True to take another step although the run would end."""
        return False

    @property
    def known_tools(self) -> list[Tool]:
        return [tool for tool in self.tools if isinstance(tool, Tool)]

    def find_tool(self, name: str) -> Tool | None:
        return next((tool for tool in self.known_tools if tool.name == name), None)
