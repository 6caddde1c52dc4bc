"""Translates a SurveyJS expression as it stands at one point of the survey."""

import re
import sys
from dataclasses import dataclass, field, replace
from itertools import islice

from django.utils.translation import gettext as _

from chat.interview.definitions.importers.keys import shorten
from chat.interview.definitions.importers.surveyjs import functions, syntax
from chat.interview.definitions.importers.surveyjs import operators as op
from chat.interview.definitions.importers.surveyjs.operators import NOTHING, Value
from chat.interview.definitions.importers.surveyjs.source import Source
from chat.interview.definitions.importers.surveyjs.survey import Element, Scope, Survey
from chat.interview.definitions.importers.trees import FALSE, all_of, any_of, call, negated
from chat.interview.definitions.schema import MAX_HIDDEN_VALUES
from chat.interview.expressions.checking import Checker
from chat.interview.expressions.syntax import (
    MAX_EXPRESSION_DEPTH,
    ExpressionError,
    Node,
    OptionField,
    Reference,
    nodes_in,
    parse,
    write,
)
from chat.interview.expressions.values import BOOLEAN, NUMBER, TEXT, Kind, Type

END = sys.maxsize
_MOST_NODES = 4000
_PREFIXES = ("panel", "row", "parentpanel")
_BUILT_IN = re.compile(
    r"(visible)?(panel|row)(index|name|value|title)|(prev|next|total)(panel|row)\..*|pageno|pagecount|locale"
    r"|(in)?correct(ed)?answers?(count)?|questioncount|\$.*|item|choice"
)
Formula = tuple[Value, list[Element]]  # With the questions that it reads.


@dataclass(eq=False)
class Logic:
    """What the translations of one survey's expressions share."""

    survey: Survey
    types: dict[Reference, Type] = field(default_factory=dict)
    formulas: dict[Element, Formula | ExpressionError] = field(default_factory=dict)

    def at(self, element: Element, before: int | None = None) -> "Translator":
        position = element.position if before is None else before
        return Translator(self, element.source, element.scope, position, element)

    def formula(self, element: Element) -> Formula:
        """Translates a computed value, once. Raises `ExpressionError`."""
        if element not in self.formulas:
            self.formulas[element] = ExpressionError(_("It depends on itself."))
            repeat = element.scope.repeat
            translator = self.at(element, repeat.end + 1 if repeat else END)
            try:
                value = translator.value(element.formula)
                if translator.later:
                    raise ExpressionError(_("It needs an answer that comes later."))
                self.formulas[element] = value, translator.used
            except ExpressionError as error:
                self.formulas[element] = error
        if isinstance(found := self.formulas[element], ExpressionError):
            raise ExpressionError(str(found))
        return found


@dataclass(eq=False)
class Translator:
    """Translates expressions at one point of the survey.

    Its methods raise `ExpressionError`. A question at or after the position `before` has no answer yet.
    """

    logic: Logic
    source: Source
    scope: Scope
    before: int
    owner: Element | None = None
    extras: dict[str, Value] = field(default_factory=dict)  # Such as `{item}` in a filter.
    used: list[Element] = field(default_factory=list)
    later: list[Element] = field(default_factory=list)
    uses_computed: bool = False

    def condition(self, text: str) -> Node:
        return self._checked(Value(self._holds(syntax.parse(text), 0), BOOLEAN)).node

    def value(self, text: str) -> Value:
        return self._checked(self._term(syntax.parse(text), 0))

    def _holds(self, term: syntax.Term, depth: int) -> Node:
        """Translates a term as a condition, which holds only if it is `true` itself.

        SurveyJS's `and` and `or` give an operand's value.
        """
        value = self._term(term, depth)
        if not (isinstance(term, syntax.Operation) and term.name in ("and", "or")):
            if value.type.kind in (Kind.BOOLEAN, Kind.NOTHING) or "true" in (value.type.options or ()):
                return op.is_true(value)
            self.source.lose(
                _("A value that is not true or false is used as a condition, so it never holds.")
            )
            return FALSE
        truths = [op.is_true(self._term(one, depth + 1)) for one in term.operands]
        result = self._holds(term.operands[-1], depth + 1)
        if term.name == "and":
            return all_of([*truths[:-1], result])
        for operand, truth in zip(term.operands[-2::-1], truths[-2::-1], strict=True):
            holds = self._holds(operand, depth + 1)
            result = any_of([holds, result if holds == truth else all_of([negated(truth), result])])
        return result

    def _checked(self, value: Value) -> Value:
        if value.members is not None:
            raise ExpressionError(_("Its value is a list."))
        fields = {
            one.node.name: one.type for one in self.extras.values() if isinstance(one.node, OptionField)
        }
        Checker(self.logic.types.__getitem__, fields).type_of(value.node)
        self.logic.survey.count("logic", len(written := write(value.node)) // 2)
        parse(written)
        return value

    def lose(self, text: str, error: ExpressionError, outcome: str) -> None:
        words = {"text": shorten(" ".join(text.split()), 200), "cause": error, "outcome": outcome}
        self.source.lose(_("“%(text)s” could not be translated. %(cause)s %(outcome)s") % words)

    def variable(self, path: str) -> Value:
        name = path.lower().removeprefix("#")
        if name in self.extras:
            return self.extras[name]
        if name == "self" and self.owner:
            return self._element(self.owner, "", ())
        prefix, _dot, rest = name.partition(".")
        if prefix in _PREFIXES and rest:
            scopes = [one for one in self._scopes() if one.prefix == prefix.removeprefix("parent")]
            scopes = scopes[1:] if prefix == "parentpanel" else scopes
            if scopes and (found := self._find(scopes[0], rest, ())):
                return found
        if found := self._find(self.logic.survey.scope, name, ()):
            return found
        if _BUILT_IN.fullmatch(name):
            raise ExpressionError(_("Journey has nothing like {%(name)s}.") % {"name": path[:60]})
        return self._unknown(path)

    def _term(self, term: syntax.Term, depth: int) -> Value:
        if isinstance(term, syntax.Variable):
            return self.variable(term.path)
        if not isinstance(term, syntax.Operation):
            return op.constant(term)
        if depth > MAX_EXPRESSION_DEPTH:
            raise ExpressionError(_("It is nested too deeply."))
        match term:
            case syntax.Operation(name, (syntax.Variable(path), str(column))) if name.endswith("inarray()"):
                value = self._total(name.removesuffix("inarray()"), self.variable(f"{path}.{column}"))
            case syntax.Operation("getcomment()", (str(name),)):
                value = self.variable(f"{name}-comment")
            case _:
                value = functions.apply(term.name, [self._term(one, depth + 1) for one in term.operands])
        if next(islice(nodes_in(value.node), _MOST_NODES, None), None):
            raise ExpressionError(_("It is too long."))
        return value

    def _total(self, name: str, column: Value) -> Value:
        if name not in (*functions.TOTALS, "count"):
            raise ExpressionError(_("Journey has nothing like this use of %(name)s.") % {"name": name[:60]})
        return Value(call(functions.TOTALS.get(name, name), column.node), NUMBER)

    def _scopes(self) -> list[Scope]:
        scopes = [self.scope]
        while scopes[-1].parent:
            scopes.append(scopes[-1].parent)
        return scopes

    def _is_later(self, element: Element) -> bool:
        """Returns whether the element has no value yet. A repeat has none, as a whole, from inside itself."""
        return element.end >= self.before or any(scope.repeat is element for scope in self._scopes())

    def _find(self, scope: Scope, path: str, steps: tuple[str | int, ...]) -> Value | None:
        """Tries the longest name first, since a name can have dots. Questions can share one."""
        for cut in [len(path), *reversed([found.start() for found in re.finditer(r"[.\[-]", path[:300])])]:
            if elements := scope.names.get(path[:cut]):
                if path[cut:].startswith("-") and path[cut:] != "-comment":
                    continue
                missing = len(self.later)
                value, *others = [self._element(one, path[cut:], steps) for one in elements[:20]]
                for other in others:
                    value = other if value is NOTHING else op.either(op.is_answered(other), other, value)
                if others and value is not NOTHING:
                    del self.later[missing:]
                return value
        return None

    def _element(self, element: Element, rest: str, steps: tuple[str | int, ...]) -> Value:
        if element.is_computed and not rest:
            return self._computed(element, steps)
        if element.inner and not element.is_repeat and (found := self._find(element.inner, rest[1:], steps)):
            return found
        if not steps and self._is_later(element):
            self.later.append(element)
            return NOTHING
        if not steps:
            self.used.append(element)
        steps = (*steps, element.key)
        whole = self._reference(steps, element.type, has_other=bool(element.item.get("other")))
        if element.item["type"] == "notice" and not rest:
            return Value(call("asked", whole.node), BOOLEAN)
        if element.inner and not element.is_repeat and not rest:
            parts = [self._element(one[0], "", steps[:-1]) for one in element.inner.names.values()]
            return op.either(
                functions.apply("or", [Value(op.is_answered(one), BOOLEAN) for one in parts]).node,
                op.constant("…"),
                NOTHING,
            )
        if not rest:
            return whole
        if rest == "-comment":
            return Value(call("other", whole.node), TEXT)
        if rest == ".length":
            return Value(call("count" if element.type.is_list else "length", whole.node), NUMBER)
        if row := element.rows.get(rest[1:]):
            return self._reference((*steps, row), element.type.parts[row])
        entry = re.fullmatch(r"(?:\[(\d{1,4})\])?(?:\.(.+))?", rest)
        if entry and element.type.is_list:
            steps += (int(entry[1]),) if entry[1] else ()
            if not entry[2]:
                return self._reference(steps, replace(element.type, is_list=False))
            if element.inner and (found := self._find(element.inner, entry[2], steps)):
                return found
        raise ExpressionError(
            _("“%(key)s” has no part “%(part)s”.") % {"key": element.key, "part": rest[:60]}
        )

    def _computed(self, element: Element, steps: tuple[str | int, ...]) -> Value:
        try:
            value, used = self.logic.formula(element)
        except ExpressionError:
            raise ExpressionError(
                _("It needs “%(key)s”, which is left out.") % {"key": element.key}
            ) from None
        if not steps and any(map(self._is_later, used)):
            # Part of the way through, it has the value that the answers so far give it.
            self.logic.survey.count("logic", len(element.formula))
            return replace(self, scope=element.scope, extras={})._term(syntax.parse(element.formula), 0)
        if not steps:
            self.used += [one for one in used if one not in self.used]
        self.uses_computed = True
        if self.owner:
            self.owner.uses_computed = True
        found = self._reference((*steps, element.key), NUMBER if value is NOTHING else value.type)
        return replace(value, node=found.node, type=found.type)

    def _reference(self, steps: tuple[str | int, ...], type: Type, *, has_other: bool = False) -> Value:
        is_column = len(steps) > 1 and type.kind is not Kind.NOTHING and self._is_a_list(steps[:-1])
        self.logic.types[Reference(steps)] = type = replace(type, is_list=type.is_list or is_column)
        return Value(Reference(steps), type, has_other)

    def _is_a_list(self, steps: tuple[str | int, ...]) -> bool:
        return self.logic.types.get(Reference(steps), TEXT).is_list

    def _unknown(self, path: str) -> Value:
        """Returns a hidden value for a name that no question has.

        Such a name is empty in SurveyJS, unless the page around the survey sets it.
        """
        survey, name = self.logic.survey, path.lower()
        is_full = len(survey.hidden) >= MAX_HIDDEN_VALUES and name not in survey.hidden
        if is_full or name.partition(".")[0] in _PREFIXES:
            self.source.lose(_("{%(name)s} names nothing here, so it has no value.") % {"name": path[:60]})
            return NOTHING
        if name not in survey.hidden:
            survey.hidden[name] = survey.keys.claim(path) or survey.keys.make(path.replace(".", " "), "value")
        words = {"name": path[:60], "key": survey.hidden[name]}
        self.source.lose(
            _("Nothing sets {%(name)s}, so it has no value unless the link has “%(key)s”.") % words
        )
        return self._reference((survey.hidden[name],), TEXT)
