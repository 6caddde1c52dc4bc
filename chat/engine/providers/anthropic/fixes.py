"""What older Claude models refuse, and how to ask them without it."""

import re
from dataclasses import dataclass

from chat.engine.providers.fixes import Fix, Json, LeaveOut

_NO_THINKING = re.compile(r"(?i)adaptive thinking is not supported|does not support (adaptive )?thinking")
_NO_EFFORT = re.compile(r"(?i)not support.{0,20}effort|effort.{0,40}not supported")


@dataclass(frozen=True)
class LeaveOutEffort(Fix):
    effort: str

    def apply(self, body: Json) -> list[str]:
        config = body.get("output_config", {})
        if config.get("effort") != self.effort:
            return []
        del config["effort"]
        if not config:
            del body["output_config"]
        return ["effort"]


def find_fix(body: Json, refusal: str) -> Fix | None:
    if "thinking" in body and _NO_THINKING.search(refusal):
        return LeaveOut("thinking", repr(body["thinking"]), "thinking")
    if (effort := body.get("output_config", {}).get("effort")) and _NO_EFFORT.search(refusal):
        return LeaveOutEffort(effort)
    return None
