"""Lays a Questionnaire's items out as a journey's: groups, repeats, conditions and calculated values."""

import re
from decimal import Decimal
from typing import Any

from django.utils import translation
from django.utils.translation import gettext as _

from chat.interview.definitions.importers.fhir.conditions import Untranslatable, enabled_when
from chat.interview.definitions.importers.fhir.fhirpath import translate_expression
from chat.interview.definitions.importers.fhir.questionnaire import Entry, Questionnaire
from chat.interview.definitions.importers.fhir.questions import (
    initial_values,
    settings_of,
    unit_question,
    units_of,
    whole_setting,
)
from chat.interview.definitions.importers.fhir.wording import is_attached, markdown_of, words_of
from chat.interview.definitions.importers.keys import reads_well
from chat.interview.definitions.importers.plain_words import changed, for_file, main_text, one_line
from chat.interview.definitions.importers.repairs import show_always
from chat.interview.definitions.importers.source import Source
from chat.interview.definitions.importers.trees import FALSE, TRUE, all_of, call
from chat.interview.definitions.limits import MAX_GROUP_DEPTH
from chat.interview.expressions.syntax import Literal, Node, Reference, write
from chat.interview.question_types.group import MAX_ENTRIES

Item = dict[str, Any]

_TOTAL = re.compile(r"\btotal\b.*\bscore\b|\bscore\b.*\btotal\b", re.IGNORECASE)


class Assembly:
    def __init__(self, form: Questionnaire) -> None:
        self.form = form
        self.sources: dict[str, Source] = {}  # By key.
        for entry in form.entries:
            entry.units = units_of(entry)
            is_asked = not (entry.options.listed or entry.element.extensions("calculatedExpression"))
            if entry.type == "quantity" and len(entry.units) != 1 and is_asked:
                entry.unit_key = form.keys.claim(f"{entry.key}_unit") or form.keys.numbered("unit")
        self._scored = [entry for entry in form.entries if entry.options.has_scores]
        numbers = [entry for entry in form.entries if entry.type in ("integer", "decimal")]
        self._totals = [entry for entry in numbers if _TOTAL.search(main_text(entry.words)[:200])]
        self._has_total = False

    def items(self) -> list[Item]:
        items = self._each(self.form.top, TRUE, 0)
        if self._scored and not self._has_total:
            key = self.form.keys.make("total score", "total")
            self.sources[key] = self.form.root.source
            items.append({"key": key, "type": "computed", "value": write(self._total(None))})
        return items

    def _each(self, entries: list[Entry], inherited: Node, depth: int) -> list[Item]:
        return [
            item for entry in entries if not is_attached(entry) for item in self._one(entry, inherited, depth)
        ]

    def _one(self, entry: Entry, inherited: Node, depth: int) -> list[Item]:
        """Returns the item, and then those within it unless it is a group that holds them."""
        cause, is_hidden = "", any(one.element.is_on("hidden") for one in entry.lineage)
        try:
            expressions = entry.element.extensions("enableWhenExpression")
            tests = [translate_expression(one, entry, self.form) for one in expressions]
            condition = all_of([inherited, enabled_when(entry, self.form), *tests])
        except Untranslatable as error:
            condition, cause = inherited, str(error)
        self.sources[entry.key] = entry.source
        if entry.type == "group":
            items = self._group(entry, condition, depth, is_hidden)
        elif entry.type == "display":
            text = "" if is_hidden else for_file(markdown_of(entry), 10_000, entry.source)
            items = [_item(entry, condition, {"type": "notice", "text": text})] if text else []
            items += self._each(entry.children, condition, depth)
        else:
            items = self._question(entry, condition, depth, is_hidden)
        for item in items if cause else ():
            show_always(item, entry.source, cause)
        entry.element.lose_unread_extensions()
        if entry.element.inner("_text").extensions("cqf-expression"):
            entry.source.lose(_("Its words are fixed, and not worked out from answers."))
        return items

    def _group(self, entry: Entry, condition: Node, depth: int, is_hidden: bool) -> list[Item]:
        words = {"question": "", "help": ""} if is_hidden else words_of(entry, "group")
        # Plain groups give way, so that the repeats within them are not nested too deep.
        is_kept = entry.repeats or depth + _repeats_within(entry) < MAX_GROUP_DEPTH
        inner = self._each(entry.children, TRUE if is_kept else condition, depth + is_kept)
        if not (inner and is_kept):
            heading = {"type": "section", "text": words["question"], "help": words["help"]}
            return [_item(entry, condition, heading), *inner] if words["question"] else inner
        group = _item(entry, condition, {"type": "group", **words, "questions": inner})
        if entry.repeats and is_hidden:
            return [group | {"repeat": {"min": 1, "max": 1}}]
        return [group | self._repeat(entry) if entry.repeats else group]

    def _question(self, entry: Entry, condition: Node, depth: int, is_hidden: bool) -> list[Item]:
        item = self._computed(entry, is_hidden)
        if item is None:
            settings = settings_of(entry)
            is_required = entry.source.flag("required") and not entry.source.flag("readOnly")
            item = settings | words_of(entry, settings["type"]) | {"required": is_required}
            if entry.source.flag("readOnly") and not is_hidden:
                entry.source.lose(_("It is read-only and has no value, so it is asked, and can be skipped."))
        if entry.words and not (entry.key == entry.link_id and reads_well(entry.key)):
            item["label"] = self.form.keys.label(" ".join(main_text(entry.words).split()))
        if entry.is_multi and any(child.type != "display" for child in entry.children):
            entry.source.lose(_("The questions within it are asked once, and not for each pick."))
        own = FALSE if is_hidden and item["type"] != "computed" else condition
        unit = [unit_question(entry)] if entry.unit_key and item["type"] != "computed" else []
        if not entry.repeat_key:
            within = condition if condition == TRUE or is_hidden else call("asked", Reference((entry.key,)))
            return [_item(entry, own, item), *unit, *self._each(entry.children, within, depth)]
        self.sources[entry.repeat_key] = entry.source
        inner = [_item(entry, TRUE, item), *unit, *self._each(entry.children, TRUE, depth + 1)]
        group = {"key": entry.repeat_key, "type": "group", **self._repeat(entry), "questions": inner}
        return [group | _when(own)]

    def _repeat(self, entry: Entry) -> Item:
        most = whole_setting(entry, "maxOccurs")
        if most and most > MAX_ENTRIES:
            entry.source.lose(_("It can have up to %(limit)d entries.") % {"limit": MAX_ENTRIES})
        most = min(max(most or MAX_ENTRIES, 1), MAX_ENTRIES)
        fewest = min(max(whole_setting(entry, "minOccurs") or 0, int(entry.source.flag("required"))), most)
        repeat: Item = {"repeat": {"min": fewest, "max": most}}
        name = changed(entry.words, lambda text: " ".join(text.split()).rstrip(" :"))
        if name:
            repeat["label"] = for_file(name, 100)
        if not fewest:  # The question then asks whether there is a first entry.
            asking = {code: _gate(one_line(text), code) for code, text in name.items()}
            repeat["question"] = for_file(asking, 1000) or _("Is there anything to add here?")
        return repeat

    def _computed(self, entry: Entry, is_hidden: bool) -> Item | None:
        value: Node | None = None
        is_total = (
            bool(self._scored) and self._totals == [entry] and not (entry.options.listed or entry.repeats)
        )
        for extension in entry.element.extensions("calculatedExpression"):
            try:
                value = translate_expression(extension, entry, self.form)
            except Untranslatable as error:
                instead = _("It adds up every score.") if is_total else _("It is not calculated.")
                entry.source.lose(f"{error} {instead}")
        if value is None and is_total:
            value = self._total(entry)
        is_fixed = is_hidden or entry.source.flag("readOnly")
        if value is None and is_fixed and not entry.repeats and (initial := initial_values(entry)):
            value = Literal(initial[0] if isinstance(initial[0], str | bool) else Decimal(str(initial[0])))
        if value is None:
            return None
        self._has_total |= "score(" in write(value)
        entry.element.extensions("minValue", "maxValue", "maxDecimalPlaces", "entryFormat")
        return {"type": "computed", "value": write(value)}

    def _total(self, holder: Entry | None) -> Node:
        return call("score", *(entry.seen_from(holder) for entry in self._scored))


def _item(entry: Entry, condition: Node, fields: Item) -> Item:
    return {"key": entry.key, "source_id": entry.link_id, **fields, **_when(condition)}


def _when(condition: Node) -> Item:
    return {} if condition == TRUE else {"when": write(condition)}


def _gate(name: str, language: str) -> str:
    with translation.override(language):
        return _("Is there anything to add under “%(name)s”?") % {"name": name}


def _repeats_within(entry: Entry) -> int:
    return max((bool(child.repeat_key) + _repeats_within(child) for child in entry.children), default=0)
