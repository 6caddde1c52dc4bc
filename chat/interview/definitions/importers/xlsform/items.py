"""Writes each field as the items of a journey file."""

from collections.abc import Iterator
from decimal import Decimal

from django.utils.translation import gettext as _

from chat.conversations import Refusal
from chat.interview.definitions.importers.trees import FALSE, TRUE, all_of, call
from chat.interview.definitions.importers.xlsform import questions
from chat.interview.definitions.importers.xlsform.choices import ChoiceLists
from chat.interview.definitions.importers.xlsform.form import Field, Form
from chat.interview.definitions.importers.xlsform.logic import KINDS, Logic, is_calculated
from chat.interview.definitions.importers.xlsform.options import options_of
from chat.interview.definitions.importers.xlsform.questions import Item
from chat.interview.definitions.importers.xlsform.repairs import report_left_out
from chat.interview.definitions.importers.xlsform.sheets import MEDIA_COLUMNS, is_no, is_yes
from chat.interview.definitions.importers.xlsform.terms import constant
from chat.interview.definitions.importers.xlsform.wording import LONGEST_PROSE, Wording, Words, cut_to
from chat.interview.definitions.limits import MAX_GROUP_DEPTH, MAX_OPTIONS_IN_ALL
from chat.interview.expressions.piping import escape_braces
from chat.interview.expressions.syntax import (
    ExpressionError,
    Literal,
    Node,
    OptionField,
    Reference,
    nodes_in,
    write,
)
from chat.interview.question_types.group import MAX_ENTRIES

_LONGEST_QUESTION = 1000
_HINTS: tuple[str, ...] = ("hint", "guidance_hint")


class Items:
    """Translates fields, and notes on each what is lost. `hidden` gathers the keys of hidden fields."""

    def __init__(self, form: Form) -> None:
        self.form, self.lists = form, ChoiceLists(form)
        if sum(len(self.lists.choices(field)) for field in form.fields) > MAX_OPTIONS_IN_ALL:
            problem = _("Its questions have more than %(limit)s choices in all.")
            raise Refusal(problem % {"limit": f"{MAX_OPTIONS_IN_ALL:,}"})
        self.logic = Logic(form, self.lists)
        self.wording = Wording(self.logic)
        self.hidden: list[str] = []

    def of(self, fields: list[Field], depth: int = 0, within: Node = TRUE) -> list[Item]:
        """Returns the fields' items. `within` is the condition of any dissolved groups around them."""
        return [
            {name: part for name, part in item.items() if part not in (None, "")}
            for field in fields
            for item in self._items(field, depth, within)
        ]

    def _items(self, field: Field, depth: int, within: Node) -> Iterator[Item]:
        name = field.type.name
        if name in ("start", "end"):  # Every interview has these times.
            return
        if any(field.record[column] for column in MEDIA_COLUMNS):
            field.lose(_("Its image, sound or video is not in the workbook."))
        when = all_of([within, self._condition(field, "relevant", "when")])
        if field.type.edge:
            yield from self._group(field, depth, when)
        elif is_calculated(field):
            yield from self._computed(field, when)
        elif name == "hidden" and not field.repeats:
            self.hidden.append(field.key)
            if when != TRUE:
                field.lose(_("It keeps its value from the link, whether or not its condition holds."))
        elif name == "note" or (name in KINDS and _is_only_shown(field)):
            yield from self._notice(field, when)
        elif name in KINDS:
            yield self._question(field, when)
        else:
            problem = _("It is left out, since Journey has nothing like the type “%(type)s”.")
            field.lose(problem % {"type": field.record["type"][:60]})

    def _condition(self, field: Field, column: str, setting: str) -> Node:
        """Returns the column's condition. If that cannot be translated, it says so and returns true."""
        if not field.record[column]:
            return TRUE
        try:
            condition = self.logic.condition(field, column)
        except ExpressionError as error:
            report_left_out(field, setting, str(error))
            return TRUE
        if isinstance(condition, Literal) and "${" in field.record[column]:
            problem = _("Its %(column)s is always %(result)s. Check the names of the choices in: %(text)s")
            field.lose(
                problem % {"column": column, "result": write(condition), "text": field.record[column][:200]}
            )
        return condition

    def _group(self, field: Field, depth: int, when: Node) -> Iterator[Item]:
        if not field.is_repeat and depth + _repeats_within(field) >= MAX_GROUP_DEPTH:
            yield from self._notice(field, when)
            yield from self.of(field.children, depth, when)
            return
        if not (inner := self.of(field.children, depth + 1)):
            yield from self._notice(field, when)
            return
        repeat, has_entries = self._repeat(field) if field.is_repeat else (None, TRUE)
        yield {
            **_start(field, all_of([when, has_entries])),
            "type": "group",
            **self._headed(field, self.wording.plain(field, "label"), _HINTS),
            "repeat": repeat,
            "questions": inner,
        }

    def _repeat(self, field: Field) -> tuple[dict[str, int], Node]:
        """Returns the fewest and the most entries, and the condition for there to be any."""
        any_number = {"min": 1, "max": MAX_ENTRIES}
        if not field.record["repeat_count"]:
            return any_number, TRUE
        try:
            count: Node | None = self.logic.number(field, "repeat_count")
        except ExpressionError:
            count = None
        if (
            isinstance(count, Literal)
            and isinstance(count.value, Decimal)
            and 1 <= count.value <= MAX_ENTRIES
        ):
            return {"min": int(count.value), "max": int(count.value)}, TRUE
        problem = _("Its number of entries is not set by %(count)s. The person is asked if there is another.")
        field.lose(problem % {"count": field.record["repeat_count"][:80]})
        return any_number, TRUE if count is None else call(">=", count, constant(1))

    def _computed(self, field: Field, when: Node) -> Iterator[Item]:
        try:
            value = self.logic.value(field)
        except ExpressionError as error:
            report_left_out(field, "value", str(error))
            return
        if field.record["constraint"]:
            report_left_out(field, "check", _("A calculation cannot have one."))
        if field.record["trigger"]:
            field.lose(_("It is worked out after every answer, and not just after its trigger."))
        yield {
            **_start(field, when),
            "type": "computed",
            "value": write(value.node),
            "label": self._label(field),
        }
        words = self.wording.markdown(field, "label", *_HINTS)
        if words and field.type.name not in ("calculate", "hidden", "today"):
            text = self.wording.joined([words, self.wording.same(str(Reference((field.key,))))], "\n\n")
            yield {
                **_start(field, when),
                "key": self.form.keys.numbered(f"{field.key}_shown"),
                "type": "notice",
                "text": self.wording.for_file(field, text, LONGEST_PROSE),
            }

    def _notice(self, field: Field, when: Node) -> Iterator[Item]:
        if field.type.name == "note" and not is_no(field.record["required"]):
            field.lose(_("It is shown, but does not stop the person as a required note does."))
        if words := self.wording.markdown(field, "label", *_HINTS):
            text = self.wording.for_file(field, words, LONGEST_PROSE)
            yield {**_start(field, when), "type": "notice", "text": text}

    def _question(self, field: Field, when: Node) -> Item:
        record, has_choices = field.record, bool(self.lists.choices(field))
        settings, own_check = questions.settings_of(field, has_choices=has_choices)
        words, hints = self.wording.plain(field, "label"), _HINTS
        if not words:
            words = self.wording.plain(field, "hint") or self.wording.same(
                escape_braces(field.name or field.key)
            )
            hints = _HINTS[1:]
        item = {**_start(field, when), **settings, **self._headed(field, words, hints)}
        item["required"] = self._is_required(field)
        item["why"] = self._reason(field)
        check = all_of([own_check, self._condition(field, "constraint", "check"), _not_ranked_yet(field)])
        item["check"] = _written(questions.take_limits(item, check))
        message = self.wording.plain(field, "constraint_message")
        item["message"] = self.wording.for_file(field, message, 500) if record["constraint"] else ""
        item["default"] = questions.default_of(field, item)
        if has_choices:
            kept = self._condition(field, "choice_filter", "filter")
            columns = {node.name for node in nodes_in(kept) if isinstance(node, OptionField)}
            item |= {
                "options": options_of(field, self.wording, columns - {"value"}),
                "filter": _written(kept),
            }
        if record["calculation"]:
            field.lose(_("It is asked, and not filled in by its calculation."))
        if not is_no(record["read_only"]):
            field.lose(_("It can always be answered, since being read-only cannot depend on a condition."))
        return item

    def _is_required(self, field: Field) -> bool:
        try:
            required = self.logic.condition(field, "required")
        except ExpressionError:
            required = None
        if required not in (TRUE, FALSE):
            problem = _("It is optional, since being required cannot depend on a condition: %(text)s")
            field.lose(problem % {"text": field.record["required"][:200]})
        return required == TRUE

    def _reason(self, field: Field) -> str | Words:
        words = self.form.languages.words(field.record, "required_message")
        return self.wording.for_file(field, words, LONGEST_PROSE)

    def _headed(self, field: Field, words: Words, hints: tuple[str, ...]) -> Item:
        """Returns the question, label and help. A question that is too long is given whole in the help."""
        if any(len(text) > _LONGEST_QUESTION for text in words.values()):
            hints = ("label", *hints)
        return {
            "question": self.wording.for_file(field, cut_to(words, _LONGEST_QUESTION), _LONGEST_QUESTION),
            "label": self._label(field),
            "help": self.wording.for_file(field, self.wording.markdown(field, *hints), LONGEST_PROSE),
        }

    def _label(self, field: Field) -> str:
        return self.form.keys.label(field.words if field.words.strip("… ") else "")


def _start(field: Field, when: Node) -> Item:
    return {"key": field.key, "source_id": field.name[:255], "when": _written(when)}


def _written(condition: Node) -> str:
    return "" if condition == TRUE else write(condition)


def _is_only_shown(field: Field) -> bool:
    """Returns whether the field takes no answer.

    The appearance `label` makes a choice the row of headings above a table of others.
    """
    return is_yes(field.record["read_only"]) or "label" in field.appearance


def _repeats_within(field: Field) -> int:
    """Returns how deep the repeats inside it are nested."""
    return max((_repeats_within(child) + child.is_repeat for child in field.children), default=0)


def _not_ranked_yet(field: Field) -> Node:
    """Returns the check that a place in a KoboToolbox ranking differs from those before it."""
    if not (field.parent and field.parent.type.name == "koborank"):
        return TRUE
    earlier = field.parent.children[: field.parent.children.index(field)]
    return all_of(call("!=", Reference((field.key,)), Reference((one.key,))) for one in earlier)
