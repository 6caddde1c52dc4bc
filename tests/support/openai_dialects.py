"""Servers that speak OpenAI's format with rules of their own, as their errors and their users report them."""

import hashlib
import json

from chat.testing.cache import count_tokens
from chat.testing.rejection import Rejected
from tests.support.openai_stand_in import OpenAIStandIn


def signature_of(text):
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def replies_in(document):
    return [message for message in document["messages"] if message["role"] == "assistant"]


def delta_of(chunk):
    return chunk["choices"][0]["delta"] if chunk.get("choices") else {}


class GPT56(OpenAIStandIn):
    """Reasons by default, and takes tools only when it is told not to."""

    def check_dialect(self, document):
        if "tools" in document and document.get("reasoning_effort") != "none":
            raise Rejected(
                "Function tools with reasoning_effort are not supported for gpt-5.6 in /v1/chat/completions. "
                "To use function tools, use /v1/responses or set reasoning_effort to 'none'."
            )


class GPT54(OpenAIStandIn):
    """Takes tools or an effort, but not both."""

    def check_dialect(self, document):
        if "tools" in document and "reasoning_effort" in document:
            raise Rejected(
                "Function tools with reasoning_effort are not supported for gpt-5.4 in /v1/chat/completions. "
                "Please use /v1/responses instead."
            )


class Gemini(OpenAIStandIn):
    """Signs the first call of a reply and wants that back. Its thinking is counted only in the total."""

    extensions = {"extra_content"}
    thinking_tokens = 142

    def check_dialect(self, document):
        for first in (
            message["tool_calls"][0] for message in replies_in(document) if "tool_calls" in message
        ):
            signature = first.get("extra_content", {}).get("google", {}).get("thought_signature")
            if not signature:
                raise Rejected("Function call is missing a thought_signature in functionCall parts.")
            if signature not in (signature_of(first["id"]), "skip_thought_signature_validator"):
                raise Rejected("Corrupted thought signature.")

    def in_dialect(self, chunk, said):
        delta_of(chunk).pop("reasoning_content", None)
        for call in delta_of(chunk).get("tool_calls", ()):
            if call["index"] == 0 and "id" in call:
                call["extra_content"] = {"google": {"thought_signature": signature_of(call["id"])}}
        if "usage" in chunk:
            chunk["usage"]["total_tokens"] += self.thinking_tokens


class DeepSeek(OpenAIStandIn):
    """With tools, wants `reasoning_content` on every earlier reply."""

    def check_dialect(self, document):
        if "tools" in document and not all("reasoning_content" in reply for reply in replies_in(document)):
            raise Rejected("The `reasoning_content` in the thinking mode must be passed back to the API.")


class OpenRouter(OpenAIStandIn):
    """Streams a signed block of reasoning in fragments, and takes it back only whole."""

    extensions = {"reasoning_details"}

    def check_dialect(self, document):
        for block in (
            block for reply in replies_in(document) for block in reply.get("reasoning_details", ())
        ):
            if block.get("signature") != signature_of(block.get("text", "")):
                raise Rejected("Invalid `signature` in `thinking` block")

    def in_dialect(self, chunk, said):
        delta, block = delta_of(chunk), {"type": "reasoning.text", "index": 0}
        if text := delta.pop("reasoning_content", ""):
            said["thought"] = said.get("thought", "") + text
            delta |= {"reasoning": text, "reasoning_details": [{**block, "text": text}]}
        elif "thought" in said:
            delta["reasoning_details"] = [{**block, "signature": signature_of(said.pop("thought"))}]


class VLLM(OpenAIStandIn):
    """Refuses an output limit that does not fit in the context beside the prompt."""

    context = 20_000

    def check_dialect(self, document):
        limit = document.get("max_tokens") or document.get("max_completion_tokens") or 0
        prompt = count_tokens(json.dumps(document["messages"]))
        if limit > self.context - prompt:
            raise Rejected(
                f"'max_tokens' or 'max_completion_tokens' is too large: {limit}. This model's maximum "
                f"context length is {self.context} tokens and your request has {prompt} input tokens "
                f"({limit} > {self.context} - {prompt})."
            )
