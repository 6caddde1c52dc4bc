"""A conversation as a person takes it away: what its page shows, as JSON or as Markdown."""

import json
import re
from collections.abc import Iterator
from typing import Any

from django.utils.translation import gettext as _

from chat.engine.agents.agent import Agent, Context
from chat.engine.agents.cards import Card
from chat.engine.core import parts
from chat.engine.core.calls import Call, Cause, ToolState
from chat.engine.transcript import reading
from chat.models import Post
from chat.web.live.markdown import render
from chat.web.live.page import Page
from chat.web.live.pieces import Piece, ShownMessage

Json = dict[str, Any]

_NEVER_SHOWN = (Cause.INVALID, Cause.CUT_OFF, Cause.NOT_SEEN, Cause.WITHDRAWN)
_ESCAPES = str.maketrans({mark: f"\\{mark}" for mark in "\\`*_[]<>&|~#"})
_LIST_MARK = re.compile(r"^(\d+(?=[.)])|(?=[-+=]))(.)", re.MULTILINE)


def read_chat(page: Page) -> Json:
    """Returns the JSON download. Nothing after this needs the database."""
    conversation = page.conversation
    about = {"id": str(conversation.pk), "title": str(conversation)}
    about["created_at"] = conversation.created_at.isoformat()
    answers = page.agent.get_answers(Context(conversation, page.agent))
    return {
        **about,
        "messages": list(messages_of(page)),
        "answers": [{"label": a, "value": b} for a, b in answers],
    }


def as_json(chat: Json, agent: Agent) -> str:
    return json.dumps(chat, ensure_ascii=False) + "\n"


def as_markdown(chat: Json, agent: Agent) -> str:
    blocks, speaker = [f"# {_escaped(chat['title'])}"], ""
    names = {"user": _("You"), "assistant": str(agent.title) or _("The assistant")}
    for message in chat["messages"]:
        for part in message["parts"]:
            for role, block in _blocks(message["role"], part, agent):
                if (name := names.get(role) or part["author"] or _("The site")) != speaker:
                    speaker = name
                    blocks.append(f"## {_escaped(speaker)}")
                blocks.append(block)
    if chat["answers"]:
        blocks.append(f"## {_('Your answers, as they stand')}")
        blocks += [f"**{_escaped(one['label'])}:** {_escaped(one['value'])}" for one in chat["answers"]]
    return "\n\n".join(blocks) + "\n"


def messages_of(page: Page) -> Iterator[Json]:
    for message in page.every_message():
        if shown := list(_parts(message)):
            assert message.stored
            yield {"role": message.role, "at": message.stored.created_at.isoformat(), "parts": shown}
    conversation = page.conversation
    for row in reading.in_order(reading.waiting(conversation), reading.waiting_posts(conversation)):
        if not (isinstance(row, Post) and row.source == "event"):
            part = _post_part(row.parts[0]) if isinstance(row, Post) else {"type": "text", "text": row.text}
            yield {"role": "user", "at": row.created_at.isoformat(), "parts": [part]}


def _post_part(post: parts.Post) -> Json:
    return {"type": "post", "author": post.author, "text": post.text}


def _parts(message: ShownMessage) -> Iterator[Json]:
    for piece in message.pieces:
        if piece.call:
            yield from _call_parts(piece, piece.call)
        elif piece.post:
            yield _post_part(piece.post)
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
        yield {
            "type": "card",
            "question": question,
            "answer": None if call.cause else _answer(piece.tool, call.output),
        }
    elif not (piece.tool and piece.tool.says):
        for asked, _form, words in piece.questions:
            yield {"type": "card", "question": asked.message, "answer": words or None}
        outcomes = {ToolState.OUTPUT_AVAILABLE: "done", ToolState.OUTPUT_DENIED: "denied"}
        outcome = outcomes.get(call.state, "failed" if call.state.is_final else "waiting")
        yield {
            "type": "tool",
            "name": call.name,
            "outcome": "skipped" if call.cause is Cause.SKIPPED else outcome,
        }


def _answer(card: Card, output: Any) -> list[str] | None:
    if not isinstance(output, dict):
        return None
    if not isinstance(output.get("selected"), list):  # A card with a form of its own.
        return [f"{name}: {output[name]}" for name in card.form.base_fields if name in output] or None
    words = [*output["selected"], output.get("entered"), output.get("other")]
    return [*filter(None, words), *([_("Skipped")] if output.get("skipped") else [])]


def _blocks(role: str, part: Json, agent: Agent) -> Iterator[tuple[str, str]]:
    """Yields Markdown, each block with whose it is."""
    match part["type"]:
        case "text":
            yield role, _escaped(part["text"]) if role == "user" else _inert(part["text"], agent)
        case "post":
            yield "post", _escaped(part["text"]) if part["author"] else _inert(part["text"], agent)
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


def _inert(markdown: str, agent: Agent) -> str:
    """Returns a model's Markdown, inside a code block if it may hold what the page would have taken out."""
    html = render(f"{markdown}\n\nEnd")
    has_links = "<a " in html or "]:" in markdown
    is_left_open = not html.rstrip().endswith("<p>End</p>")  # Its code block would run into the next message.
    if re.search(r"<[\w/!?]|!\[", markdown) or is_left_open or (has_links and not agent.outside_links):
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", markdown))])
        return f"{fence}\n{markdown}\n{fence}"
    return markdown


def _escaped(text: str) -> str:
    """Returns Markdown that shows the words as they are, with their line breaks."""
    lines = (  # Markdown would drop an indent, or make code of it.
        "\N{NO-BREAK SPACE}" * (len(line) - len(line.lstrip())) + line.strip()
        for line in text.translate(_ESCAPES).splitlines()
    )
    return _LIST_MARK.sub(r"\1\\\2", "  \n".join(lines))
