"""Lays a Questionnaire's items out as a journey's: groups, repeats, conditions and calculated values."""

import re
from decimal import Decimal
from typing import Any

from django.utils import translation
from django.utils.translation import gettext as _

from chat.interview.definitions.importers.fhir.conditions import Untranslatable, enabled_when
from chat.interview.definitions.importers.fhir.fhirpath import translate_expression
from chat.interview.definitions.importers.fhir.questionnaire import FhirItem, Questionnaire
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
        for fhir_item in form.fhir_items:
            fhir_item.units = units_of(fhir_item)
            is_asked = not (fhir_item.options.listed or fhir_item.element.extensions("calculatedExpression"))
            if fhir_item.type == "quantity" and len(fhir_item.units) != 1 and is_asked:
                fhir_item.unit_key = form.keys.claim(f"{fhir_item.key}_unit") or form.keys.numbered("unit")
        self._scored = [fhir_item for fhir_item in form.fhir_items if fhir_item.options.has_scores]
        numbers = [fhir_item for fhir_item in form.fhir_items if fhir_item.type in ("integer", "decimal")]
        self._totals = [fhir_item for fhir_item in numbers if _TOTAL.search(main_text(fhir_item.words)[:200])]
        self._has_total = False

    def items(self) -> list[Item]:
        items = self._each(self.form.top, TRUE, 0)
        if self._scored and not self._has_total:
            key = self.form.keys.make("total score", "total")
            self.sources[key] = self.form.root.source
            items.append({"key": key, "type": "computed", "value": write(self._total(None))})
        return items

    def _each(self, fhir_items: list[FhirItem], inherited: Node, depth: int) -> list[Item]:
        return [
            item
            for fhir_item in fhir_items
            if not is_attached(fhir_item)
            for item in self._one(fhir_item, inherited, depth)
        ]

    def _one(self, fhir_item: FhirItem, inherited: Node, depth: int) -> list[Item]:
        """Returns the item, and then those within it unless it is a group that holds them."""
        cause, is_hidden = "", any(one.element.is_on("hidden") for one in fhir_item.lineage)
        try:
            expressions = fhir_item.element.extensions("enableWhenExpression")
            tests = [translate_expression(one, fhir_item, self.form) for one in expressions]
            condition = all_of([inherited, enabled_when(fhir_item, self.form), *tests])
        except Untranslatable as error:
            condition, cause = inherited, str(error)
        self.sources[fhir_item.key] = fhir_item.source
        if fhir_item.type == "group":
            items = self._group(fhir_item, condition, depth, is_hidden)
        elif fhir_item.type == "display":
            text = "" if is_hidden else for_file(markdown_of(fhir_item), 10_000, fhir_item.source)
            items = [_item(fhir_item, condition, {"type": "notice", "text": text})] if text else []
            items += self._each(fhir_item.children, condition, depth)
        else:
            items = self._question(fhir_item, condition, depth, is_hidden)
        for item in items if cause else ():
            show_always(item, fhir_item.source, cause)
        fhir_item.element.lose_unread_extensions()
        if fhir_item.element.inner("_text").extensions("cqf-expression"):
            fhir_item.source.lose(_("Its words are fixed, and not worked out from answers."))
        return items

    def _group(self, fhir_item: FhirItem, condition: Node, depth: int, is_hidden: bool) -> list[Item]:
        words = {"question": "", "help": ""} if is_hidden else words_of(fhir_item, "group")
        # Plain groups give way, so that the repeats within them are not nested too deep.
        is_kept = fhir_item.repeats or depth + _repeats_within(fhir_item) < MAX_GROUP_DEPTH
        inner = self._each(fhir_item.children, TRUE if is_kept else condition, depth + is_kept)
        if not (inner and is_kept):
            heading = {"type": "section", "text": words["question"], "help": words["help"]}
            return [_item(fhir_item, condition, heading), *inner] if words["question"] else inner
        group = _item(fhir_item, condition, {"type": "group", **words, "questions": inner})
        if fhir_item.repeats and is_hidden:
            return [group | {"repeat": {"min": 1, "max": 1}}]
        return [group | self._repeat(fhir_item) if fhir_item.repeats else group]

    def _question(self, fhir_item: FhirItem, condition: Node, depth: int, is_hidden: bool) -> list[Item]:
        item = self._computed(fhir_item, is_hidden)
        if item is None:
            settings = settings_of(fhir_item)
            is_required = fhir_item.source.flag("required") and not fhir_item.source.flag("readOnly")
            item = settings | words_of(fhir_item, settings["type"]) | {"required": is_required}
            if fhir_item.source.flag("readOnly") and not is_hidden:
                fhir_item.source.lose(
                    _("It is read-only and has no value, so it is asked, and can be skipped.")
                )
        if fhir_item.words and not (fhir_item.key == fhir_item.link_id and reads_well(fhir_item.key)):
            item["label"] = self.form.keys.label(" ".join(main_text(fhir_item.words).split()))
        if fhir_item.is_multi and any(child.type != "display" for child in fhir_item.children):
            fhir_item.source.lose(_("The questions within it are asked once, and not for each pick."))
        own = FALSE if is_hidden and item["type"] != "computed" else condition
        unit = [unit_question(fhir_item)] if fhir_item.unit_key and item["type"] != "computed" else []
        if not fhir_item.repeat_key:
            within = (
                condition if condition == TRUE or is_hidden else call("asked", Reference((fhir_item.key,)))
            )
            return [_item(fhir_item, own, item), *unit, *self._each(fhir_item.children, within, depth)]
        self.sources[fhir_item.repeat_key] = fhir_item.source
        inner = [_item(fhir_item, TRUE, item), *unit, *self._each(fhir_item.children, TRUE, depth + 1)]
        group = {"key": fhir_item.repeat_key, "type": "group", **self._repeat(fhir_item), "questions": inner}
        return [group | _when(own)]

    def _repeat(self, fhir_item: FhirItem) -> Item:
        most = whole_setting(fhir_item, "maxOccurs")
        if most and most > MAX_ENTRIES:
            fhir_item.source.lose(_("It can have up to %(limit)d entries.") % {"limit": MAX_ENTRIES})
        most = min(max(most or MAX_ENTRIES, 1), MAX_ENTRIES)
        fewest = min(
            max(whole_setting(fhir_item, "minOccurs") or 0, int(fhir_item.source.flag("required"))), most
        )
        repeat: Item = {"repeat": {"min": fewest, "max": most}}
        name = changed(fhir_item.words, lambda text: " ".join(text.split()).rstrip(" :"))
        if name:
            repeat["label"] = for_file(name, 100)
        if not fewest:  # The question then asks whether there is a first entry.
            asking = {code: _gate(one_line(text), code) for code, text in name.items()}
            repeat["question"] = for_file(asking, 1000) or _("Is there anything to add here?")
        return repeat

    def _computed(self, fhir_item: FhirItem, is_hidden: bool) -> Item | None:
        value: Node | None = None
        is_total = (
            bool(self._scored)
            and self._totals == [fhir_item]
            and not (fhir_item.options.listed or fhir_item.repeats)
        )
        for extension in fhir_item.element.extensions("calculatedExpression"):
            try:
                value = translate_expression(extension, fhir_item, self.form)
            except Untranslatable as error:
                instead = _("It adds up every score.") if is_total else _("It is not calculated.")
                fhir_item.source.lose(f"{error} {instead}")
        if value is None and is_total:
            value = self._total(fhir_item)
        is_fixed = is_hidden or fhir_item.source.flag("readOnly")
        if value is None and is_fixed and not fhir_item.repeats and (initial := initial_values(fhir_item)):
            value = Literal(initial[0] if isinstance(initial[0], str | bool) else Decimal(str(initial[0])))
        if value is None:
            return None
        self._has_total |= "score(" in write(value)
        fhir_item.element.extensions("minValue", "maxValue", "maxDecimalPlaces", "entryFormat")
        return {"type": "computed", "value": write(value)}

    def _total(self, holder: FhirItem | None) -> Node:
        return call("score", *(fhir_item.seen_from(holder) for fhir_item in self._scored))


def _item(fhir_item: FhirItem, condition: Node, fields: Item) -> Item:
    return {"key": fhir_item.key, "source_id": fhir_item.link_id, **fields, **_when(condition)}


def _when(condition: Node) -> Item:
    return {} if condition == TRUE else {"when": write(condition)}


def _gate(name: str, language: str) -> str:
    with translation.override(language):
        return _("Is there anything to add under “%(name)s”?") % {"name": name}


def _repeats_within(fhir_item: FhirItem) -> int:
    return max((bool(child.repeat_key) + _repeats_within(child) for child in fhir_item.children), default=0)
