"""Says what differs between two versions of a journey, or a version and the draft."""

from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import Any, NamedTuple

from django.http import HttpRequest
from django.utils.translation import gettext as _

from chat.interview.definitions.importers.keys import label_from, shorten
from chat.interview.definitions.schema import JourneySpec
from chat.interview.languages import name_of_language
from chat.interview.workspace.builder.controls.base import FormContext
from chat.interview.workspace.builder.controls.containers import controls_for
from chat.interview.workspace.builder.draft import Document, Draft, DraftNode, as_option
from chat.interview.workspace.builder.translating.phrases import phrases_of


class Detail(NamedTuple):
    label: str
    before: str
    after: str


class Change(NamedTuple):
    kind: str  # "added", "removed", "changed" or "moved".
    title: str
    details: list[Detail]


def changes_between(old: Document, new: Document) -> list[Change]:
    before, after = Draft(old), Draft(new)
    found = (
        [Change("changed", _("Start page"), details)]
        if (details := [*_details(before, None, after, None)])
        else []
    )
    if details := list(_in_languages(before, after)):
        found.append(Change("changed", _("Languages"), details))
    moved = _moved(before, after)
    for node in after.nodes:
        if (earlier := before.by_name.get(node.name)) is None:
            found.append(Change("added", node.title, []))
        elif (details := [*_details(before, earlier, after, node)]) or node.name in moved:
            where = (
                [
                    Detail(
                        _("Position"),
                        str(before.nodes.index(earlier) + 1),
                        str(after.nodes.index(node) + 1),
                    )
                ]
                if node.name in moved
                else []
            )
            found.append(Change("changed" if details else "moved", node.title, details + where))
    return found + [Change("removed", one.title, []) for one in before.nodes if one.name not in after.by_name]


def settings_in_words(draft: Draft, node: DraftNode | None) -> dict[str, tuple[str, str]]:
    """Returns the label of each of its fields, with its value as an operator would say it."""
    values = node.item if node else draft.document
    controls = controls_for(
        node.item_type if node else JourneySpec, FormContext(HttpRequest(), draft, node), "s"
    )
    is_derived = node and values.get("label") == label_from(node.words)
    return {
        key: (
            str(control.caption.label),
            "" if key == "label" and is_derived else control.in_words(values.get(key)),
        )
        for key, control in controls.items()
    }


def _details(before: Draft, old: DraftNode | None, after: Draft, new: DraftNode | None) -> Iterator[Detail]:
    was, now = old.item if old else before.document, new.item if new else after.document
    keys = {key for key in was.keys() | now.keys() if key != "questions" and was.get(key) != now.get(key)}
    if not keys:
        return
    if old and new and old.item_type is not new.item_type:
        yield Detail(_("Type"), old.type_name, new.type_name)
    earlier = settings_in_words(before, old)
    for key, (label, words) in settings_in_words(after, new).items():
        if key in keys and (words_before := earlier.get(key, ("", ""))[1]) != words:
            yield Detail(label, words_before, words)
            yield from _renamed(was.get(key), now.get(key))


def _in_languages(before: Draft, after: Draft) -> Iterator[Detail]:
    """Yields the languages if they differ, and each translation that does in those that both have."""
    was, now = ([one.document.get("language"), *one.document.get("languages", ())] for one in (before, after))
    if was != now:
        names = (", ".join(name_of_language(code, "en") for code in codes if code) for codes in (was, now))
        yield Detail(_("Languages"), *names)
    shared = [str(code) for code in now[1:] if code in was[1:]]
    earlier = {one.id: one for one in phrases_of(before)} if shared else {}
    for phrase in (one for one in phrases_of(after) if one.id in earlier) if shared else ():
        for code in shared:
            if (old := earlier[phrase.id].translation(code)) != (new := phrase.translation(code)):
                yield Detail(f"{name_of_language(code, 'en')}: {shorten(phrase.words, 60)}", old, new)


def _renamed(old: Any, new: Any) -> Iterator[Detail]:
    """Yields each option that has kept its value under another label."""
    before, after = (
        {str(one.get("value", one["label"])): one["label"] for one in map(as_option, listed)}
        if isinstance(listed, list)
        else {}
        for listed in (old, new)
    )
    for value, label in after.items():
        if before.get(value, label) != label:
            yield Detail(_("Renamed, in earlier answers too"), before[value], label)


def _moved(before: Draft, after: Draft) -> set[str]:
    """Returns the fewest items that account for the new order, and those that have changed group."""
    old, new = (
        [name for name in one.by_name if name in other.by_name]
        for one, other in [(before, after), (after, before)]
    )
    blocks = SequenceMatcher(None, old, new, autojunk=False).get_matching_blocks()
    in_place = {name for start, _other, size in blocks for name in old[start : start + size]}
    return {name for name in new if name not in in_place or _group_of(before, name) != _group_of(after, name)}


def _group_of(draft: Draft, name: str) -> str:
    parent = draft.by_name[name].parent
    return parent.name if parent else ""
