"""A filter on one answer, such as "Age is less than 18". In an address it is `where=age:lt:18`."""

from dataclasses import dataclass
from typing import Any

from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from chat.conversations import Refusal
from chat.interview.answers.indexing import number_of
from chat.interview.expressions.values import Kind, as_number
from chat.interview.reading.text import searchable
from chat.interview.workspace.builder.rules import INPUT_TYPES
from chat.interview.workspace.inbox.fields import Field

_PRESENCE = {"answered": _("has an answer"), "unanswered": _("has no answer")}
_CATEGORY = {"is": _("is"), "not": _("is not")}
_CATEGORIES = {"is": _("includes"), "not": _("does not include")}
_WORDS = {"has": _("contains"), "lacks": _("does not contain")}
_NUMBER = {
    "exact": _("is"),
    "lt": _("is less than"),
    "lte": _("is at most"),
    "gt": _("is more than"),
    "gte": _("is at least"),
}
_MOMENT = {
    "exact": _("is"),
    "lt": _("is before"),
    "lte": _("is not after"),
    "gt": _("is after"),
    "gte": _("is not before"),
}


def operators_for(field: Field) -> dict[str, Any]:
    if field.is_ordered:
        return (_NUMBER if field.type.kind is Kind.NUMBER else _MOMENT) | _PRESENCE
    if field.has_a_menu:
        return (_CATEGORIES if field.type.is_list or field.type.parts else _CATEGORY) | _PRESENCE
    return _WORDS | _PRESENCE


def input_type_for(field: Field) -> str:
    return INPUT_TYPES.get(field.type.kind, "text") if field.is_ordered else "text"


@dataclass
class AnswerFilter:
    field: Field
    operator: str
    value: str

    def __str__(self) -> str:
        operator = (_CATEGORY | operators_for(self.field))[self.operator]
        value = (
            dict(self.field.menu).get(self.value, self.value) if self.operator in _CATEGORY else self.value
        )
        return f"{self.field.label} {operator} {'' if self.operator in _PRESENCE else value}".strip()

    @property
    def written(self) -> str:
        return f"{self.field.name}:{self.operator}:{self.value}"

    def as_query(self) -> Q:
        """Returns the condition as a filter.

        Raises `Refusal` if the operator or the value does not suit the field.
        """
        field, operator = self.field, self.operator
        if operator not in operators_for(field) and not (operator in _CATEGORY and field.categories):
            raise Refusal(_("Choose how to compare “%(label)s”.") % {"label": field.label})
        if operator in _PRESENCE:
            found = field.having()
        elif operator in _CATEGORY:
            found = field.having(category=self.value)
        elif operator in _WORDS:
            found = field.having(words=searchable(self.value))
        else:
            found = field.having(**{operator: self._number()})
        return ~found if operator in ("unanswered", "not", "lacks") else found

    def _number(self) -> float:
        value_type = self.field.type
        try:
            number = number_of(
                as_number(self.value) if value_type.kind is Kind.NUMBER else self.value, value_type
            )
        except ValueError:
            number = None
        if number is None:
            raise Refusal(
                _("To filter by “%(label)s”, give %(kind)s.")
                % {"label": self.field.label, "kind": value_type}
            )
        return number
