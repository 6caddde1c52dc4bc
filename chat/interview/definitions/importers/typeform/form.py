"""A Typeform's parts, each with its key, and the values that its rules and its recall can name."""

from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from django.utils.translation import gettext as _

from chat.conversations import Refusal
from chat.interview.definitions.importers.keys import Keys, is_a_key
from chat.interview.definitions.importers.source import Source, clean, number_in, quoted
from chat.interview.definitions.importers.typeform import markup
from chat.interview.definitions.importers.typeform.fields import Field, read_fields
from chat.interview.definitions.importers.typeform.screens import lose_settings, read_endings, read_welcome
from chat.interview.expressions.syntax import Reference
from chat.interview.expressions.values import Kind

LONGEST_CONSTANT = 1000

_OWN_VARIABLES = ("score", "price")  # Typeform has these two numbers whether or not a form lists them.
_KINDS = {
    **dict.fromkeys(["text", "long_text", "email", "url", "phone", "choice"], Kind.TEXT),
    **dict.fromkeys(["number", "scale"], Kind.NUMBER),
    **dict.fromkeys(["yes_no", "consent"], Kind.BOOLEAN),
    "date": Kind.DATE,
    # These can be recalled, and tested only for having an answer.
    **dict.fromkeys(["time", "file", "ranking", "matrix"], Kind.RECORD),
}


@dataclass(frozen=True, eq=False)
class Subject:
    """An answer, a hidden field or a variable."""

    reference: Reference
    kind: Kind
    field: Field | None = None
    initial: str | Decimal | None = None  # Only a variable has one.

    @property
    def key(self) -> str:
        return str(self.reference.steps[0])


class Form:
    def __init__(self, source: Source) -> None:
        self.source, self.keys = source, Keys()
        self.welcome = read_welcome(source)
        self.fields = read_fields(source)
        self.endings = read_endings(source)
        self.all_fields = [inner for field in self.fields for inner in field.with_descendants()]
        if not any(field.type not in ("", "group") for field in self.all_fields):
            lost = [str(loss) for loss in source.all_losses()[:10]]
            raise Refusal("\n".join([_("This Typeform has no field that Journey can ask."), *lost]))
        # The first to ask for a key gets it. Links depend on hidden fields' names, so those go first.
        self.hidden = self._read_hidden()
        self.variables = self._read_variables(self._declared_variables())
        self._give_keys()
        unlisted = {name: 0 for name in _OWN_VARIABLES if name not in self.variables}
        self.unlisted = self._read_variables(unlisted)
        self.variables |= self.unlisted
        self.by_ref = _by_ref([inner for field in self.all_fields for inner in (field, *field.rows)])
        self.endings_by_ref = _by_ref(self.endings)
        self._answers = self._find_answers()
        everything = [*self.hidden.values(), *self.variables.values(), *self._answers.values()]
        self.by_reference = {subject.reference: subject for subject in everything}
        lose_settings(source)

    def subject(self, kind: str, name: str) -> Subject | None:
        """Returns what a rule or a recall names, if the journey has it."""
        if kind == "field":
            return self._answers.get(self.by_ref[name]) if name in self.by_ref else None
        return {"hidden": self.hidden, "variable": self.variables}.get(kind, {}).get(name)

    def _read_hidden(self) -> dict[str, Subject]:
        listed = self.source.listed("hidden")
        if not all(isinstance(name, str) for name in listed):
            raise Refusal(_("The form: “hidden” should be a list of names."))
        keys = {name: self.keys.claim(name) for name in dict.fromkeys(map(clean, listed)) if name}
        for name in [name for name, key in keys.items() if not key]:
            keys[name] = self.keys.make(name, "hidden")
            lost = _("The hidden field %(name)s is now called “%(key)s”, so links must use that name.")
            self.source.lose(lost % {"name": quoted(name), "key": keys[name]})
        return {name: Subject(Reference((key,)), Kind.TEXT) for name, key in keys.items()}

    def _read_variables(self, declared: Mapping[str, Any]) -> dict[str, Subject]:
        variables = {}
        for name, given in declared.items():
            is_text = isinstance(given, str) and (name not in _OWN_VARIABLES or number_in(given) is None)
            initial = clean(given) if is_text else number_in(given)
            if initial is None or len(str(initial)) > LONGEST_CONSTANT:
                lost = _("The variable %(name)s is left out, as it is neither a number nor a short text.")
                self.source.lose(lost % {"name": quoted(name)})
                continue
            key = self.keys.claim(name) or self.keys.make(name, "variable")
            kind = Kind.TEXT if isinstance(initial, str) else Kind.NUMBER
            variables[clean(name)] = Subject(Reference((key,)), kind, initial=initial)
        return variables

    def _declared_variables(self) -> dict[str, Any]:
        declared = dict(self.source.inner("variables").data)
        if outcome := self.source.inner("outcome").text("variable"):
            declared[outcome] = declared.get(outcome) or ""
        return declared

    def _give_keys(self) -> None:
        kept = [field for field in [*self.all_fields, *self.endings] if field.settings]
        for field in kept:
            field.key = self.keys.claim(field.ref) if field.has_readable_ref else ""
        for field in [field for field in kept if not field.key]:
            if field.has_readable_ref and is_a_key(field.ref):
                field.key = self.keys.numbered(field.ref, start=2)
            else:
                fallback = field.type if field.type in ("group", "notice", "ending") else "question"
                field.key = self.keys.make(markup.plain(field.title[:1000], ""), fallback)

    def _find_answers(self) -> dict[Field, Subject]:
        answers = {}
        for field in [field for field in self.all_fields if field.type in _KINDS]:
            answers[field] = Subject(Reference((field.key,)), _KINDS[field.type], field)
            answers |= {row: Subject(Reference((field.key, row.key)), Kind.TEXT, row) for row in field.rows}
        return answers


def _by_ref(fields: list[Field]) -> dict[str, Field]:
    """Returns the fields by ref, and also by id, which is how older recall names them."""
    by_ref: dict[str, Field] = {}
    for field in fields:
        if field.ref and by_ref.setdefault(field.ref, field) is not field:
            field.source.lose(_("An earlier one has the same ref, and rules are taken to mean that one."))
    return {field.id: field for field in fields if field.id} | by_ref
