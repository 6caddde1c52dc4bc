"""Stop conditions: functions of the steps taken since the person's last input."""

from collections.abc import Callable, Sequence

from chat.engine.core.calls import ToolState
from chat.engine.core.steps import StepResult

StopCondition = Callable[[Sequence[StepResult]], bool]


def step_count(count: int) -> StopCondition:
    return lambda steps: len(steps) >= count


def tool_called(name: str) -> StopCondition:
    """Holds once a call to the tool has succeeded."""
    return lambda steps: any(
        call.name == name and call.state is ToolState.OUTPUT_AVAILABLE for call in steps[-1].calls
    )
