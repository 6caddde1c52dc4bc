"""Chooses the telemetry that `JOURNEY_TELEMETRY` asks for."""

from chat.conf import setting
from chat.engine.core.telemetry import Spans, Telemetry


def telemetry(agent: str = "", conversation: str = "") -> Telemetry:
    level = setting("JOURNEY_TELEMETRY")
    return Spans(level == "content", agent, conversation) if level in ("spans", "content") else Telemetry()
