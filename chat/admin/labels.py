"""The engine's codes, in words for staff."""

from django.utils.translation import gettext_lazy as _

from chat.engine.agents.registry import agents
from chat.engine.core.calls import Cause
from chat.engine.core.steps import Ending

STATES = {"working": _("Working"), "waiting": _("Waiting"), "failed": _("Failed"), "idle": _("Idle")}
ENDINGS = {
    Ending.DONE.value: _("Finished"),
    Ending.WAITING.value: _("Asked the person"),
    Ending.STEP_LIMIT.value: _("Reached the step limit"),
    Ending.TRUNCATED.value: _("Cut off"),
    Ending.REFUSED.value: _("Declined by the model"),
    Ending.STOPPED.value: _("Stopped"),
    Ending.FAILED.value: _("Failed"),
}
CAUSES = {
    Cause.INVALID: _("Invalid"),
    Cause.CUT_OFF: _("Cut off"),
    Cause.FAILED: _("Failed"),
    Cause.INTERRUPTED: _("Interrupted"),
    Cause.UNKNOWN: _("Outcome unknown"),
    Cause.TYPED_PAST: _("Typed a reply instead"),
    Cause.NOT_SEEN: _("Not seen"),
    Cause.NOT_ALLOWED: _("Not allowed"),
    Cause.STALE: _("Changed since it was asked"),
    Cause.SKIPPED: _("Skipped, after a call that was not carried out"),
    Cause.WITHDRAWN: _("Withdrawn"),
}


def agent_title(name: str) -> str:
    """Returns the agent's title, or its name if it has no title or is not in the settings."""
    agent = agents().get(name)
    return str(agent.title) if agent and agent.title else name
