"""A conversation as a person takes it away: what its page shows, as JSON or as Markdown."""

import json
import re
from collections.abc import Iterator
from typing import Any

from django.utils.translation import gettext as _

from chat.engine.agents.cards import Card
from chat.engine.core.calls import Call, Cause, ToolState
from chat.engine.transcript import reading
from chat.web.live.page import Page
from chat.web.live.pieces import Piece, Shown

Json = dict[str, Any]

_NEVER_SHOWN = (Cause.INVALID, Cause.CUT_OFF, Cause.NOT_SEEN, Cause.WITHDRAWN)


def as_json(page: Page) -> str:
    conversation = page.conversation
    about = {"id": str(conversation.pk), "title": str(conversation)}
    messages = list(_messages(page))
    document = {**about, "created_at": conversation.created_at.isoformat(), "messages": messages}
    return json.dumps(document, ensure_ascii=False, indent=1) + "\n"


def as_markdown(page: Page) -> str:
    blocks, speaker = [f"# {_escaped(str(page.conversation))}"], ""
    for message in _messages(page):
        for part in message["parts"]:
            for role, block in _blocks(message["role"], part):
                if role != speaker:
                    speaker = role
                    blocks.append(f"## {_('You') if role == 'user' else _escaped(str(page.agent.title))}")
                blocks.append(block)
    return "\n\n".join(blocks) + "\n"


def _messages(page: Page) -> Iterator[Json]:
    for message in page.every_message():
        if parts := list(_parts(message)):
            assert message.stored
            yield {"role": message.role, "at": message.stored.created_at.isoformat(), "parts": parts}
    for waiting in reading.waiting(page.conversation):
        parts = [{"type": "text", "text": waiting.text}]
        yield {"role": "user", "at": waiting.created_at.isoformat(), "parts": parts}


def _parts(message: Shown) -> Iterator[Json]:
    for piece in message.pieces:
        if piece.call:
            yield from _call_parts(piece, piece.call)
        elif piece.kind == "file":
            yield {"type": "file", "name": piece.text}
        elif piece.kind != "reasoning":
            yield {"type": "text", "text": piece.text}
    yield from ({"type": "source", "url": source.url} for source in message.sources)


def _call_parts(piece: Piece, call: Call) -> Iterator[Json]:
    """Yields a card with its answer, or a tool's name. A tool's result may not be for the person to see."""
    if call.cause in _NEVER_SHOWN or call.input is None:
        return
    if isinstance(piece.tool, Card):
        question = str(call.input.get("question", piece.tool_title))
        if text := piece.tool.as_text(call.input).removesuffix(question).strip():
            yield {"type": "text", "text": text}
        yield {"type": "card", "question": question, "answer": None if call.cause else _answer(call.output)}
    elif not (piece.tool and piece.tool.says):
        outcomes = {ToolState.OUTPUT_AVAILABLE: "done", ToolState.OUTPUT_DENIED: "denied"}
        outcome = outcomes.get(call.state, "failed" if call.state.is_final else "waiting")
        yield {"type": "tool", "name": call.name, "outcome": outcome}


def _answer(output: Any) -> list[str] | None:
    if not isinstance(output, dict):
        return None
    if "selected" not in output:  # A card with a form of its own.
        return [f"{name}: {value}" for name, value in output.items()]
    words = [*output["selected"], output.get("entered"), output.get("other")]
    return [*filter(None, words), *([_("Skipped")] if output.get("skipped") else [])]


def _blocks(role: str, part: Json) -> Iterator[tuple[str, str]]:
    """Yields Markdown, each block with whose it is."""
    match part["type"]:
        case "text":
            # A model writes Markdown. Its tags and images are defused, as they are on the page.
            defused = re.sub(r"(```.*?```|`[^`\n]*`)|(<|!(?=\[))", _outside_code, part["text"], flags=re.S)
            yield role, _escaped(part["text"]) if role == "user" else defused
        case "card":
            yield role, f"**{_escaped(part['question'])}**"
            if part["answer"]:
                yield "user", "\n".join(f"- {_escaped(words)}" for words in part["answer"])
        case "file":
            yield role, f"*{_('Attached')}: {_escaped(part['name'])}*"
        case "source":
            yield role, f"- {_escaped(part['url'])}"
        case "tool":
            yield role, f"*{_escaped(part['name'])}: {part['outcome']}*"


def _outside_code(found: re.Match[str]) -> str:
    return found[1] or f"\\{found[2]}"


def _escaped(text: str) -> str:
    """Returns Markdown that shows the words as they are, with their line breaks."""
    text = re.sub(
        r"[\\`*_\[\]<>&|~#]|(?m:^[-+=]|(?<=\d)[.)](?= ))", r"\\\g<0>", re.sub(r"(?m)^[ \t]+", "", text)
    )
    return re.sub(r"(?<=\S) *\n(?=\S)", "  \n", text)
