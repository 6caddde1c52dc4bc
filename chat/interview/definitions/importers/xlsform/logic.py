"""Translates a field's XPath into Journey's expressions, following each name to its field."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from decimal import Decimal

from django.utils.translation import gettext as _

from chat.interview.definitions.importers.trees import FALSE, TRUE, call
from chat.interview.definitions.importers.xlsform import functions
from chat.interview.definitions.importers.xlsform.choices import ChoiceLists
from chat.interview.definitions.importers.xlsform.form import Field, Form
from chat.interview.definitions.importers.xlsform.sheets import column_name, is_no, is_yes
from chat.interview.definitions.importers.xlsform.terms import (
    EMPTY,
    Term,
    to_boolean,
    to_date,
    to_number,
)
from chat.interview.definitions.importers.xlsform.xpath import Named, Operation, Path, XPath, parse_xpath
from chat.interview.expressions.syntax import (
    ExpressionError,
    Literal,
    Node,
    OptionField,
    Reference,
    nodes_in,
    parse,
    write,
)
from chat.interview.expressions.values import Kind, as_number, spelt_number

_MOST_NODES = 4000
_ACROSS_ENTRIES = ("sum", "count", "count-non-empty", "indexed-repeat")
_ON_DAYS = ("+", "-", "int", "number", "decimal-date-time")

KINDS = {
    **dict.fromkeys(["integer", "decimal", "range"], Kind.NUMBER),
    **dict.fromkeys(["text", "barcode", "geopoint", "geotrace", "geoshape", "image", "file"], Kind.TEXT),
    **dict.fromkeys(["select_one", "select_multiple", "rank", "acknowledge"], Kind.TEXT),
    "date": Kind.DATE,
    "time": Kind.TIME,
    "datetime": Kind.DATETIME,
}


def is_calculated(field: Field) -> bool:
    """Returns whether the form gives the field its value, and the person cannot change that."""
    record, name = field.record, field.type.name
    if name in ("calculate", "today"):
        return True
    is_fixed = name == "hidden" or is_yes(record["read_only"])
    if record["calculation"] and not field.type.edge:
        return is_fixed or name == "note" or not (record["label"] or record["hint"])
    return is_fixed and bool(record["default"]) and (name in KINDS or name == "hidden")


class Logic:
    """Translates expressions. Each method raises `ExpressionError`, with the cause, if it cannot."""

    def __init__(self, form: Form, lists: ChoiceLists) -> None:
        self.form, self.lists = form, lists
        self._values: dict[Field, Term | str] = {}  # A calculation, or why it cannot be translated.

    def condition(self, field: Field, column: str) -> Node:
        text = field.record[column]
        if is_yes(text) or is_no(text):
            return TRUE if is_yes(text) else FALSE
        with _refusing_deep_nesting():
            tree = parse_xpath(text)
            return _bounded(to_boolean(self._term(tree, field, in_filter=column == "choice_filter")))

    def number(self, field: Field, column: str) -> Node:
        with _refusing_deep_nesting():
            return _bounded(to_number(self._term(parse_xpath(field.record[column]), field)))

    def value(self, field: Field) -> Term:
        """Returns a calculated field's value."""
        if field not in self._values:
            self._values[field] = _("It depends on itself.")
            try:
                with _refusing_deep_nesting():
                    self._values[field] = self._calculation(field)
            except ExpressionError as error:
                self._values[field] = str(error)
        if isinstance(found := self._values[field], str):
            raise ExpressionError(found)
        return found

    def named(self, name: str, user: Field) -> Term:
        """Returns the value that `${name}` has where `user` stands."""
        if target := self.form.find(name, user):
            return self._value_of(target, user)
        choice = self.form.find(name.removesuffix("_other"), user)
        if choice and choice.type.or_other:
            return Term(call("other", self._value_of(choice, user).node), Kind.TEXT, is_answer=True)
        raise ExpressionError(_("No one question has the name “%(name)s”.") % {"name": name[:100]})

    def _calculation(self, field: Field) -> Term:
        record = field.record
        if field.type.name == "today":
            return Term(call("today"), Kind.DATE)
        text = record["calculation"] or record["default"]
        if not text:
            raise ExpressionError(_("It is blank."))
        if record["calculation"] or is_dynamic(text):
            term = self._term(parse_xpath(text), field)
        else:
            number = as_number(spelt_number(text))
            term = Term(Literal(text), Kind.TEXT) if number is None else Term(Literal(number), Kind.NUMBER)
        conversions: dict[Kind | None, Callable[[Term], Node]] = {Kind.NUMBER: to_number, Kind.DATE: to_date}
        if (kind := KINDS.get(field.type.name)) and kind in conversions:
            node = conversions[kind](term)
            term = Term(call("truncate", node) if field.type.name == "integer" else node, kind)
        elif term.is_day_only:
            _report_day_only(field)
        return replace(term, node=_bounded(term.node))

    def _term(self, tree: XPath, field: Field, *, in_filter: bool = False) -> Term:
        match tree:
            case Literal(value):
                kind = Kind.NUMBER if isinstance(value, Decimal) else Kind.TEXT
                return Term(tree, kind, is_one_word=" " not in str(value))
            case Named(name):
                return self.named(name, field)
            case Path(steps):
                return self._path(steps, field, in_filter=in_filter)
            case Operation("position", (Path(steps),)) if _leads_to_own_entry(steps, field) and not in_filter:
                return Term(call("position"), Kind.NUMBER)
            case Operation("position", _):
                raise ExpressionError(_("Only the position of its own entry in a repeat can be used."))
            case Operation("string-length" | "normalize-space" as name, ()):
                return functions.apply(name, [self._value_of(field, field)])
        arguments = [self._term(argument, field, in_filter=in_filter) for argument in tree.arguments]
        if tree.name in _ON_DAYS and sum(one.is_day_only for one in arguments) == 1:
            _report_day_only(field)
            arguments = [replace(one, is_day_only=False) for one in arguments]
        if tree.name in _ACROSS_ENTRIES and field.repeats and not any(one.is_list for one in arguments[:1]):
            raise ExpressionError(_("An entry of a repeat cannot use the answers in the others."))
        result = functions.apply(tree.name, arguments)
        _require_short(result.node)  # Some functions use an argument twice, so nesting them doubles it.
        return result

    def _path(self, steps: tuple[str, ...], field: Field, *, in_filter: bool) -> Term:
        first, last = steps[0], steps[-1]
        if in_filter and len(steps) == 1 and first not in (".", "..", "current()"):
            return self._column(column_name(first), field)
        if set(steps) <= {".", "current()"}:
            return self._value_of(field, field)
        if first in ("", "..", "current()") and last not in (".", ".."):
            return self.named(last, field)
        if steps == ("null",):  # It names nothing, which is how forms write a blank.
            return Term(EMPTY, Kind.TEXT)
        if last.lower() in ("true", "false") and len(steps) == 1:
            return Term(Literal(last.lower() == "true"), Kind.BOOLEAN)
        raise ExpressionError(
            _("“%(path)s” is not a question, or text in quotes.") % {"path": "/".join(steps)}
        )

    def _column(self, column: str, field: Field) -> Term:
        if column in ("name", "label"):
            return Term(OptionField("value" if column == "name" else column), Kind.TEXT)
        if not self.lists.has_column(field, column):
            raise ExpressionError(_("No choice in its list has a “%(column)s”.") % {"column": column})
        return Term(OptionField(self.lists.data_name(column)), Kind.TEXT)

    def _value_of(self, target: Field, user: Field) -> Term:
        repeats = [repeat.key for repeat in target.repeats if repeat not in user.repeats]
        reference, name = Reference((*repeats, target.key)), target.type.name
        if target.is_repeat:
            return Term(reference, Kind.RECORD, is_list=target not in user.repeats)
        if name in ("start", "end"):
            return Term(call("today"), Kind.DATE, is_day_only=True)
        if is_calculated(target):
            try:
                term = replace(self.value(target), node=reference)
            except ExpressionError:
                raise _left_out(target) from None
        elif name == "hidden" and not target.repeats:
            term = Term(reference, Kind.TEXT)
        elif name in KINDS and not is_yes(target.record["read_only"]) and "label" not in target.appearance:
            choices = self.lists.values_by_name(target)
            is_list = choices is not None and name in ("select_multiple", "rank")
            term = Term(reference, KINDS[name], is_list, choices, target.type.or_other, is_answer=True)
        else:
            raise _left_out(target)
        return replace(term, is_list=True) if repeats else term


def is_dynamic(default: str) -> bool:
    """Returns whether a default is an expression, and not a value."""
    if "${" in default:
        return True
    try:
        tree = parse_xpath(default)
    except ExpressionError:
        return False
    return isinstance(tree, Operation) and "(" in default and " (" not in default.partition(")")[0]


def _report_day_only(field: Field) -> None:
    field.lose(_("It uses the day on which the interview began, without the time of day."))


def _left_out(target: Field) -> ExpressionError:
    return ExpressionError(_("It needs “%(name)s”, which has no value here.") % {"name": target.name})


def _bounded(node: Node) -> Node:
    """Returns the node, if it is within the limits of an expression."""
    _require_short(node)
    parse(write(node))
    return node


def _require_short(node: Node) -> None:
    if any(count > _MOST_NODES for count, _node in enumerate(nodes_in(node))):
        raise ExpressionError(_("It is too long."))


def _leads_to_own_entry(steps: tuple[str, ...], field: Field) -> bool:
    target: Field | None = field
    for step in steps:
        target = target.parent if target and step == ".." else None
    return bool(field.repeats) and target is field.repeats[-1]


@contextmanager
def _refusing_deep_nesting() -> Iterator[None]:
    try:
        yield
    except RecursionError:
        raise ExpressionError(_("It is nested too deep.")) from None
