"""Pieces of a message in the AI SDK's words, for both its chunks and its stored messages."""

from typing import Any

from chat.engine.agents.cards import Card
from chat.engine.core.calls import Call, Cause, ToolState
from chat.engine.core.parts import Source
from chat.web.live.pieces import Piece

Json = dict[str, Any]

TEXT_TYPES = {"said": "text", "prose": "text", "reasoning": "reasoning"}


def is_shown(piece: Piece) -> bool:
    """Returns whether a client is sent this piece's call.

    One that is still streaming has no id yet, and a card that a new message overtook was never open. One that
    waits its turn is kept back, since a client posts a decision only when no other call of the step is open.
    """
    call = piece.call
    if call is None or (piece.is_waiting and not call.approval):
        return False
    return call.state is not ToolState.INPUT_STREAMING and call.cause is not Cause.NOT_SEEN


def card_text(piece: Piece) -> str:
    """Returns what the piece's card says in text. A call that was refused never became a card."""
    if isinstance(piece.tool, Card) and piece.call and piece.call.cause not in (Cause.INVALID, Cause.CUT_OFF):
        return piece.tool.as_text(piece.call.input or {})
    return ""


def outcome(call: Call) -> Json:
    if call.state is ToolState.OUTPUT_ERROR:
        return {"errorText": str(call.output)}
    return {"output": call.output} if call.state is ToolState.OUTPUT_AVAILABLE else {}


def source_part(source: Source) -> Json:
    return {
        "type": "source-url",
        "sourceId": source.url,
        "url": source.url,
        "title": source.title or source.site,
    }
