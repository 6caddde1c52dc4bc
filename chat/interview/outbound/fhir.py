"""A journey's interviews as a FHIR R4 Bundle of QuestionnaireResponses, oldest first."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any
from zoneinfo import ZoneInfo

from chat.interview.answers.answer_sheet import sheet_of
from chat.interview.answers.frames import Frame
from chat.interview.definitions.outline import Place
from chat.interview.models import Interview
from chat.interview.outbound.fhir_values import answers_for, with_unit, without_blanks
from chat.interview.outbound.payload import answers_in
from chat.interview.outbound.selection import Selection, zone_of
from chat.interview.question_types.base.item import Item
from chat.interview.question_types.matrix import Matrix


def export_fhir(selection: Selection) -> Iterator[str]:
    yield '{"resourceType": "Bundle", "type": "collection"'
    has_entries = False
    for batch in selection.batches():
        entries = ({"fullUrl": f"urn:uuid:{one.pk}", "resource": _Response(one).resource()} for one in batch)
        lines = (json.dumps(entry, ensure_ascii=False) for entry in entries)
        yield (",\n" if has_entries else ', "entry": [\n') + ",\n".join(lines)
        has_entries = True
    yield "\n]}\n" if has_entries else "}\n"


@dataclass
class _Node:
    """An item of a response. Each entry of a repeat has its own."""

    link_id: str
    text: str = ""
    is_question: bool = False
    answers: list[dict[str, Any]] = field(default_factory=list)
    children: list["_Node"] = field(default_factory=list)

    def items(self) -> list[dict[str, Any]]:
        """Returns the items within it that have an answer. A repeated question is one item."""
        items: list[dict[str, Any]] = []
        for child in self.children:
            inner, answers = child.items(), child.answers
            if child.is_question and inner:
                answers, inner = [{**next(iter(answers), {}), "item": inner}, *answers[1:]], []
            if answers and items and items[-1]["linkId"] == child.link_id and "answer" in items[-1]:
                items[-1]["answer"] += answers
            elif answers or inner:
                parts = {"linkId": child.link_id, "text": child.text, "answer": answers, "item": inner}
                items.append(without_blanks(parts))
        return items


class _Response:
    def __init__(self, interview: Interview) -> None:
        self.interview, self.sheet = interview, sheet_of(interview)
        self.origin, self.zone = self.sheet.spec.fhir, ZoneInfo(zone_of(interview))

    def resource(self) -> dict[str, Any]:
        interview, root = self.interview, _Node("")
        self._fill(self.sheet.spec.outline.top, self.sheet.walk.top, root, {})
        return without_blanks(
            {
                "resourceType": "QuestionnaireResponse",
                "id": str(interview.pk),
                "questionnaire": self.origin and self.origin.questionnaire,
                "status": "completed" if interview.status == Interview.Status.COMPLETED else "in-progress",
                "authored": (interview.completed_at or interview.started_at).isoformat(timespec="seconds"),
                "item": self._hidden() + root.items(),
            }
        )

    def _hidden(self) -> list[dict[str, Any]]:
        hidden = {} if self.origin else self.sheet.walk.top.hidden
        return [{"linkId": key, "answer": [{"valueString": text}]} for key, text in hidden.items() if text]

    def _fill(self, places: Sequence[Place], frame: Frame, outer: _Node, nodes: dict[str, _Node]) -> None:
        """Adds the places' items. `nodes` has those that an item here could be within, by linkId."""
        values = {key: answer["value"] for key, answer in answers_in(self.interview, frame).items()}
        for place in places:
            item = place.item
            if place.inner:
                for entry in frame.entries.get(item.key, ()):
                    within = dict(nodes)
                    self._fill(place.children, entry, self._add(place, frame, outer, within) or outer, within)
            elif place.children:
                self._fill(place.children, frame, self._add(place, frame, outer, nodes) or outer, nodes)
            elif node := self._add(place, frame, outer, nodes):
                self._answer(node, item, values)

    def _answer(self, node: _Node, item: Item, values: dict[str, Any]) -> None:
        origin, value = self.origin.by_link_id[item.source_id] if self.origin else None, values.get(item.key)
        if origin and origin.unit_key:
            origin = with_unit(origin, values.get(origin.unit_key))
        if isinstance(item, Matrix):
            for row in item.rows:
                link_id = str(row.data.get("source_id") or f"{node.link_id}.{row.id}")
                picks = answers_for(item, (value or {}).get(row.id), None, self.zone)
                node.children.append(_Node(link_id, row.label, is_question=True, answers=picks))
        else:
            node.is_question = not (origin and origin.type == "group")
            node.answers = answers_for(item, value, origin, self.zone)

    def _add(self, place: Place, frame: Frame, outer: _Node, nodes: dict[str, _Node]) -> _Node | None:
        """Adds a node where the Questionnaire has it, or none for an item that is not the Questionnaire's."""
        item = place.item
        if self.origin:
            if item.source_id not in self.origin.by_link_id:
                return None
            outer = self._parent_of(item.source_id, outer, nodes)
        # A validator wants any text to be the Questionnaire's own, and the journey's may be reworded.
        row = None if self.origin else frame.rows.get(item.key)
        node = _Node(item.source_id or place.name, row.worded.question if row else "")
        nodes[node.link_id] = node
        outer.children.append(node)
        return node

    def _parent_of(self, link_id: str, outer: _Node, nodes: dict[str, _Node]) -> _Node:
        """Returns the node of the item's parent, and adds those of groups that the journey lacks."""
        known = self.origin.by_link_id if self.origin else {}
        missing: list[str] = []
        parent = known[link_id].parent
        while parent in known and parent not in nodes and parent not in missing:
            missing.append(parent)
            parent = known[parent].parent
        outer = nodes.get(parent, outer)
        for name in reversed(missing):
            nodes[name] = _Node(name, is_question=known[name].type != "group")
            outer.children.append(nodes[name])
            outer = nodes[name]
        return outer
