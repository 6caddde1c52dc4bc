"""Signs and verifies thinking blocks, as the API does.

A signature carries all that is needed to check it, so it outlives any one stand-in. It holds a hash of the
conversation before its message, and the id of the thinking block before it. Thinking is left out of that
hash, which is why blocks may be dropped from the start or the end but not from the middle.
"""

import hashlib
import json
import secrets
from typing import Any

from chat.testing.content import THINKING, Json, blocks_of, unmarked
from chat.testing.rejection import require


class Signer:
    """Signs the thinking of the reply to one request."""

    def __init__(self, body: Json) -> None:
        self._conversation, self._previous = check_thinking(body)

    def sign(self, text: str) -> str:
        claims = [secrets.token_hex(6), self._conversation, self._previous]
        self._previous = claims[0]
        return ".".join([*claims, _seal(claims, text)])


def check_thinking(body: Json) -> tuple[str, str]:
    """Verifies every thinking block in the request, and returns what the next one would be bound to.

    That is a hash of the conversation, and the id of the last block. A bad signature raises `Rejected`.
    """
    tools = sorted(map(unmarked, body.get("tools", [])), key=lambda tool: tool["name"])
    digest = hashlib.sha256(_canonical([tools, list(map(unmarked, blocks_of(body.get("system", []))))]))
    previous = ""
    for index, message in enumerate(body["messages"]):
        conversation = digest.hexdigest()[:16]
        for position, block in enumerate(blocks_of(message["content"])):
            if block["type"] in THINKING:
                previous = _verify(block, conversation, previous, f"messages.{index}.content.{position}")
            else:
                digest.update(_canonical([message["role"], unmarked(block)]))
    return digest.hexdigest()[:16], previous


def _verify(block: Json, conversation: str, previous: str, path: str) -> str:
    *claims, seal = str(block.get("signature", block.get("data"))).split(".")
    is_genuine = len(claims) == 3 and seal == _seal(claims, block.get("thinking", ""))
    require(is_genuine, path, "Invalid `signature` in `thinking` block")
    is_in_place = claims[1] == conversation and previous in ("", claims[2])
    require(is_in_place, path, "The `thinking` block is bound to a different conversation.")
    return claims[0]


def _seal(claims: list[str], text: str) -> str:
    return hashlib.sha256(_canonical([claims, text])).hexdigest()[:16]


def _canonical(value: Any) -> bytes:
    return json.dumps(value, sort_keys=True).encode()
