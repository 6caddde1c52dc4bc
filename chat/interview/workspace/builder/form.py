"""The form for one item, or for the journey's own fields. It saves only what its user changed."""

import hashlib
import json
from typing import Any

from django.http import HttpRequest

from chat.interview.definitions.importers.keys import label_from
from chat.interview.definitions.schema import JourneySpec
from chat.interview.question_types.base.item import Item
from chat.interview.workspace.builder.controls.base import Control, FormContext, Number
from chat.interview.workspace.builder.controls.containers import controls_for
from chat.interview.workspace.builder.draft import Document, Draft, DraftNode
from chat.interview.workspace.builder.translating.phrases import keep_translations


class ItemForm:
    """The form that edits one item, or the journey's own fields.

    Its `seen` has two digests for each field: of the state on the page, and of the value that was stored.
    The first tells whether this user has changed the field, and the second whether somebody else has.
    """

    def __init__(
        self, request: HttpRequest, draft: Draft, node: DraftNode | None, published: Item | None = None
    ) -> None:
        self.node, self.context = node, FormContext(request, draft, node, published)
        self.target = node.item if node else draft.document
        self.controls = controls_for(node.item_type if node else JourneySpec, self.context, "s")
        self.values = dict(self.target)
        self.seen: dict[str, list[str]] = {}
        self._follows_words = (
            "question" in self.controls
            and node is not None
            and (
                self.values.get("label", "") == label_from(node.words)
                or (node.is_new and "label" not in self.values)
            )
        )
        if self._follows_words:
            self.values.pop("label", None)
        for key, control in self.controls.items():
            control.state = control.shown(self.values.get(key))
            self.seen[key] = [_digest(control.state), _digest(self.values.get(key))]
            if isinstance(control, Number) and node and node.loaded:
                control.default = (
                    getattr(node.loaded, key, None) if key not in self.values else control.default
                )

    @property
    def seen_as_text(self) -> str:
        return " ".join(f"{key}:{':'.join(digests)}" for key, digests in self.seen.items())

    @property
    def usual(self) -> list[Control]:
        return [control for control in self.controls.values() if not control.caption.is_rare]

    @property
    def rare(self) -> list[Control]:
        return [control for control in self.controls.values() if control.caption.is_rare]

    @property
    def has_a_rare_mistake(self) -> bool:
        return any(control.mistakes for control in self.rare)

    def mark(self, mistakes: dict[str, list[str]]) -> list[str]:
        """Puts mistakes at their controls, and returns those that have none."""
        for key, control in self.controls.items():
            control.mistakes = mistakes.get(key, [])
        return [one for key, found in mistakes.items() if key not in self.controls for one in found]

    def save(self, *, overwrites: bool) -> list[tuple[Control, str]]:
        """Changes the draft. Returns each field that somebody else has changed too, with their value."""
        before = {
            key: digests for key, *digests in (one.split(":") for one in self.context.text("seen").split())
        }
        clashes = []
        for key, control in self.controls.items():
            if len(before.get(key, ())) != 2:
                continue
            (on_page, was_stored), state = before[key], control.posted()
            self.seen[key] = [on_page, was_stored]
            if _digest(state) == on_page:
                continue
            value, current = control.stored(state), self.values.get(key)
            keep_translations(current, value)
            if _digest(current) != was_stored and value != current and not overwrites:
                clashes.append((control, control.in_words(current)))
            else:
                self.seen[key] = [_digest(state), _digest(value)]
                self._set(key, value)
        if self.node and self._follows_words and "label" not in self.values:
            _set(self.target, "label", label_from(self.node.words) or None)
        return clashes

    def keep(self, posted: "ItemForm", controls: list[Control]) -> None:
        """Puts back into these controls what the user typed, which was not saved."""
        for key, control in posted.controls.items():
            if any(control is one for one in controls):
                self.controls[key].state, self.seen[key] = control.posted(), posted.seen[key]

    def _set(self, key: str, value: Any) -> None:
        _set(self.target, key, value)
        _set(self.values, key, value)
        self._follows_words |= key == "label" and value is None and "question" in self.controls


def _set(document: Document, key: str, value: Any) -> None:
    if value is None:
        document.pop(key, None)
    else:
        document[key] = value


def _digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:12]
