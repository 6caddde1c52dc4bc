"""Adds, copies, moves and deletes a draft's items. Each function returns the item to show next."""

from copy import deepcopy
from typing import Any

from django.utils.translation import gettext as _

from chat.conversations import Refusal
from chat.interview.question_types.base.item import Item
from chat.interview.question_types.base.question import Question
from chat.interview.question_types.ending import Ending
from chat.interview.workspace.builder.draft import (
    NEW_ID,
    Document,
    Draft,
    DraftNode,
    as_option,
    map_text,
    new_id,
)
from chat.interview.workspace.builder.finishing import option_lists

_OF_ANY_QUESTION = Question.model_fields.keys() - {"default", "check", "message"}


def add(draft: Draft, item_type: type[Item], after: DraftNode | None) -> Document:
    """Adds an item after that node, or first in it if it is a group. Nothing goes behind a last ending."""
    item: Document = {"key": new_id(), "type": item_type.name}
    if after and issubclass(after.item_type, Ending) and not after.item.get("when"):
        _put(item, after, is_after=False)
    elif after:
        _put(item, after, is_after=True)
    else:
        draft.document["questions"].insert(0, item)
    return item


def duplicate(draft: Draft, node: DraftNode) -> Document:
    """Copies an item under new keys, so that the copy starts with no answers."""
    inside = [one for one in draft.nodes if one.is_inside(node)]
    other = Draft(draft.document)
    twins = [other.by_name[one.name] for one in inside]
    other.rekey({twin: new_id() for twin in twins}, among=twins)
    values = (
        str(option.get("value")) for twin in twins for listed in option_lists(twin.item) for option in listed
    )
    fresh = {value: new_id() for value in values if NEW_ID.fullmatch(value)}
    item: Document = map_text(
        twins[0].item, lambda text: NEW_ID.sub(lambda found: fresh.get(found[0], found[0]), text)
    )
    item.pop("source_id", None)
    node.siblings.insert(node.indexes[-1] + 1, item)
    return item


def move(node: DraftNode, target: DraftNode, *, is_after: bool) -> Document:
    """Moves an item beside another. After a group's own line is the first place in it."""
    if not target.is_inside(node):
        _take(node)
        _put(node.item, target, is_after=is_after)
    return node.item


def step(node: DraftNode, by: int) -> Document:
    """Moves an item one line up or down, into a group that it meets and out of one at its end."""
    siblings, index = node.siblings, node.indexes[-1]
    if 0 <= index + by < len(siblings):
        inner = siblings[index + by].get("questions")
        _take(node)
        if inner is None:
            siblings.insert(index + by, node.item)
        else:
            inner.insert(0 if by > 0 else len(inner), node.item)
    elif node.parent:
        _take(node)
        node.parent.siblings.insert(node.parent.indexes[-1] + (by > 0), node.item)
    return node.item


def delete(node: DraftNode) -> dict[str, Any]:
    """Deletes an item, and returns what `undo` needs."""
    index = node.indexes[-1]
    _take(node)
    return {"item": node.item, "parent": node.parent and node.parent.name, "index": index}


def change_type(draft: Draft, node: DraftNode, item_type: type[Item]) -> dict[str, Any]:
    """Changes a question's type, and returns what `undo` needs.

    If its answers will be of another kind, it gets a new key, and its earlier answers stay apart.
    """
    if not (node.is_a_question and issubclass(item_type, Question)):
        raise Refusal(_("Only a question can change its type, and only to another question’s."))
    before, old_type = deepcopy(node.item), node.item_type
    is_alike = issubclass(item_type, old_type) or issubclass(old_type, item_type)
    if not is_alike:
        label, has_options = node.label, "options" in item_type.model_fields
        for name in (name for name in before if name.partition("@")[0] not in _OF_ANY_QUESTION):
            del node.item[name]
        if has_options and not getattr(item_type, "reads_its_options", False) and before.get("options"):
            node.item["options"] = [{"value": new_id(), **as_option(one)} for one in before["options"]]
        if not node.is_new:
            node.item["label"] = label
            draft.rekey({node: new_id()}, among=draft.nodes)
    node.item["type"] = item_type.name
    return {"item": before, "replaces": node.name}


def undo(draft: Draft, record: dict[str, Any]) -> Document:
    item: Document = record["item"]
    if changed := draft.by_name.get(record.get("replaces", "")):
        draft.rekey({changed: item["key"]}, among=draft.nodes)
        changed.siblings[changed.indexes[-1]] = item
    elif "replaces" in record:
        raise Refusal(_("That cannot be undone any more. Versions has what was published before."))
    else:
        parent = draft.by_name.get(record.get("parent") or "")
        siblings = parent.item["questions"] if parent and parent.is_a_group else draft.document["questions"]
        siblings.insert(record.get("index", len(siblings)), item)
    return item


def _take(node: DraftNode) -> None:
    del node.siblings[node.indexes[-1]]


def _put(item: Document, target: DraftNode, *, is_after: bool) -> None:
    if is_after and target.is_a_group:
        target.item["questions"].insert(0, item)
    else:
        index = next(index for index, one in enumerate(target.siblings) if one is target.item)
        target.siblings.insert(index + is_after, item)
