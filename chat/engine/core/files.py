"""The files in a transcript: finding them, filling them in, and leaving them out."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from chat.engine.core.model import ModelError, Request
from chat.engine.core.parts import File, Message, Note, Part
from chat.engine.core.text import quote


def files_in(messages: Iterable[Message]) -> list[File]:
    return [part for message in messages for part in message.parts if isinstance(part, File)]


class FileSearch:
    """Finds the files behind a refusal that names none, by sending the request without each group in turn.

    The first try keeps every file and leaves out only earlier thinking, as the later ones must too. So a
    refusal that passes, or that was about the thinking, costs no file.
    """

    def __init__(self) -> None:
        self.left_out: Sequence[File] = ()
        self.reason = ""
        self._untried: Iterator[Sequence[File]] | None = None

    def advance(self, request: Request, model_id: str, error: ModelError) -> bool:
        """Moves on to the next group. Returns False if there is none."""
        if not files_in(request.messages):
            return False
        if self._untried is None:
            self._untried, self.reason = _suspects(request.messages, model_id), str(error)
        group = next(self._untried, None)
        self.left_out = group or ()
        return group is not None

    @property
    def has_begun(self) -> bool:
        return self._untried is not None

    def apply(self, request: Request) -> Request:
        if not self.has_begun:
            return request
        messages = without(request.messages, [file.id for file in self.left_out])
        # Earlier thinking is bound to the files that came before it.
        return replace(request, messages=[message.without_reasoning() for message in messages])


def _suspects(messages: Sequence[Message], model_id: str) -> Iterator[Sequence[File]]:
    """Yields no files, then those that this provider has yet to accept, then the others, and then both."""
    provider = model_id.partition(":")[0]
    replies = [index for index, message in enumerate(messages) if message.model.partition(":")[0] == provider]
    accepted = max(replies, default=0)
    new, old = files_in(messages[accepted:]), files_in(messages[:accepted])
    yield from ([], new, old, old + new) if new and old else ([], new or old)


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
