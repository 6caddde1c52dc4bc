"""The files in a transcript: finding them, filling them in, and leaving them out."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace

from chat.engine.core.parts import File, Message, Note, Part
from chat.engine.core.text import quote


def files_in(messages: Iterable[Message]) -> list[File]:
    return [part for message in messages for part in message.parts if isinstance(part, File)]


def suspects(messages: Sequence[Message], model_id: str) -> list[File]:
    """Returns the files that may have caused a request to be refused.

    They are the ones that this model has yet to accept or, if there are none, all of them.
    """
    accepted = max((index for index, message in enumerate(messages) if message.model == model_id), default=0)
    return files_in(messages[accepted:]) or files_in(messages)


def filled(messages: Iterable[Message], data: Mapping[str, str]) -> list[Message]:
    return _change(messages, data, lambda file: replace(file, data=data[file.id]))


def without(messages: Iterable[Message], ids: Collection[str]) -> list[Message]:
    return _change(messages, ids, _in_place_of)


def _in_place_of(file: File) -> Note:
    return Note(
        f"The person attached {quote(file.name)} here, but it could not be sent to you and is left out. "
        "Do not guess at it. If you need it, say so: they can attach it again or paste its words."
    )


def _change(messages: Iterable[Message], ids: Collection[str], to: Callable[[File], Part]) -> list[Message]:
    return [
        replace(
            message, parts=tuple(to(p) if isinstance(p, File) and p.id in ids else p for p in message.parts)
        )
        for message in messages
    ]
