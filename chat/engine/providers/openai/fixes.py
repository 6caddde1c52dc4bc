"""What the servers that speak OpenAI's format refuse, and how to ask again.

They share no error codes, so each refusal is known by its wording.
"""

import re
from dataclasses import dataclass

from chat.engine.providers.fixes import Fix, Json, LeaveOut

# A reply with less room than this would be cut off before it said anything.
_LEAST_OUTPUT = 256
_LIMIT_FIELDS = ("max_tokens", "max_completion_tokens")
_NAMES_LIMIT = re.compile(r"max_(completion_)?tokens|\d (output tokens|in the (completion|output))")
_UNKNOWN_FIELD = re.compile(r"(?i)unsupported|not supported|unknown|unrecognized|not permitted")
_MODEL_LIMIT = re.compile(r"(?:supports at most |range of max_tokens is \[1, )(\d+)")
_CONTEXT_LENGTH = re.compile(r"maximum context length is (\d+)")
_PROMPT_LENGTH = re.compile(r"(?:request has |\()(\d+) (?:input tokens|in the messages)")
# The fields that a model may lack: the words by which its error names each, and the setting's name.
_OPTIONAL = {
    "reasoning_effort": (r"reasoning.effort|does not support thinking", "effort"),
    "stop": (r"['\"`]stop['\"`]", "stop_sequences"),
    "tool_choice": (r"tool.choice", "tool_choice"),
    **{
        name: (rf"\b{name}\b", name)
        for name in (
            "stream_options",
            "temperature",
            "top_p",
            "seed",
            "presence_penalty",
            "frequency_penalty",
        )
    },
}


@dataclass(frozen=True)
class RenameLimit(Fix):
    """Uses OpenAI's newer name for the output limit. It is not the default, as Ollama would ignore it."""

    def apply(self, body: Json) -> list[str]:
        if "max_tokens" in body:
            body["max_completion_tokens"] = body.pop("max_tokens")
        return []


@dataclass(frozen=True)
class LowerLimit(Fix):
    tokens: int
    is_models_own: bool = False  # Otherwise it is what one prompt left of the context.

    @property
    def is_remembered(self) -> bool:
        return self.is_models_own

    def apply(self, body: Json) -> list[str]:
        too_high = [name for name in _LIMIT_FIELDS if body.get(name, 0) > self.tokens]
        body.update(dict.fromkeys(too_high, self.tokens))
        return []


@dataclass(frozen=True)
class TurnOffReasoning(Fix):
    """Asks for no reasoning. GPT-5.6 reasons unless it is told not to, and then takes no tools."""

    def apply(self, body: Json) -> list[str]:
        body["reasoning_effort"] = "none"
        return ["reasoning together with tools"]


@dataclass(frozen=True)
class SignCalls(Fix):
    """Gives Google's placeholder signature to the calls that the server or another model made."""

    def apply(self, body: Json) -> list[str]:
        for message in body["messages"]:
            for first in message.get("tool_calls", ())[:1]:
                placeholder = {"google": {"thought_signature": "skip_thought_signature_validator"}}
                first.setdefault("extra_content", placeholder)
        return []


@dataclass(frozen=True)
class AddBlankReasoning(Fix):
    """Gives blank reasoning to the turns that have none, since DeepSeek wants the field on each."""

    def apply(self, body: Json) -> list[str]:
        for message in body["messages"]:
            if message["role"] == "assistant":
                message.setdefault("reasoning_content", "")
        return []


@dataclass(frozen=True)
class RemoveReasoning(Fix):
    """Sends no reasoning back, for a server that writes the field but does not read it."""

    def apply(self, body: Json) -> list[str]:
        for message in body["messages"]:
            message.pop("reasoning_content", None)
        return []


def find_fix(body: Json, refusal: str) -> Fix | None:
    if "tools" in body and re.search(r"set reasoning_effort to .none", refusal):
        return TurnOffReasoning()
    if re.search(r"missing a .?thought_signature", refusal):
        return SignCalls()
    if "reasoning_content" in refusal:
        return AddBlankReasoning() if re.search("(?i)passed back|missing", refusal) else RemoveReasoning()
    if _NAMES_LIMIT.search(refusal):
        return _fix_limit(body, refusal)
    for name, (words, setting) in _OPTIONAL.items():
        if name in body and re.search(words, refusal):
            return LeaveOut(name, repr(body[name]), setting)
    return None


def _fix_limit(body: Json, refusal: str) -> Fix | None:
    """Returns a fix for the output limit. One that is too high is lowered, since the caps rely on it."""
    name = next((name for name in _LIMIT_FIELDS if name in body), None)
    if name is None:
        return None
    context, prompt = _CONTEXT_LENGTH.search(refusal), _PROMPT_LENGTH.search(refusal)
    if most := _MODEL_LIMIT.search(refusal):
        fix = LowerLimit(int(most[1]), is_models_own=True)
    elif context and prompt:
        fix = LowerLimit(int(context[1]) - int(prompt[1]))
    elif _UNKNOWN_FIELD.search(refusal):
        return (
            RenameLimit() if name == "max_tokens" else LeaveOut(name, repr(body[name]), "max_output_tokens")
        )
    else:
        fix = LowerLimit(body[name] // 2)
    return fix if _LEAST_OUTPUT <= fix.tokens < body[name] else None
