"""Finds the controls for a class's fields. An image, a nested object and a list of rows hold others."""

import base64
import json
import re
from functools import cache, cached_property
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, NamedTuple, Union, get_args, get_origin

from django import forms
from django.utils.text import capfirst
from django.utils.translation import gettext as _

from chat.conversations import Refusal
from chat.interview.question_types.base.fields import Caption, Strict
from chat.interview.question_types.base.images import Image
from chat.interview.question_types.base.options import Option
from chat.interview.question_types.money import Money
from chat.interview.text import digest
from chat.interview.workspace.builder.controls import base, logic
from chat.interview.workspace.builder.controls.base import Control, FormContext
from chat.interview.workspace.builder.draft import Document, as_option, new_id
from chat.interview.workspace.images import read_upload

IMAGE_SIDE = 800
_MOST_ROWS = 80  # A longer list is edited as lines, which keeps a form under Django's 1,000 fields.
_LIST_MARK = re.compile(r"([-*•☐○]|\d{1,3}[.)])\s+")


class Nested(Control):
    """An object that may be absent: a tick, and under it the object's own controls."""

    template = "nested"

    @cached_property
    def parts(self) -> dict[str, Control]:
        return _bound(controls_for(self.inner, self.context, self.name), self.state)

    def shown(self, value: Any) -> Any:
        if value in (None, False):
            return None
        return _shown(self.inner, self.context, self.name, value if isinstance(value, dict) else {})

    def posted(self) -> Any:
        return _posted(self.inner, self.context, self.name) if super().posted() else None

    def stored(self, state: Any) -> Any:
        return None if state is None else _stored(self.inner, self.context, self.name, state)

    def in_words(self, value: Any) -> str:
        if self.shown(value) is None:
            return _("no")
        parts, given = (
            controls_for(self.inner, self.context, self.name),
            value if isinstance(value, dict) else {},
        )
        return "; ".join(
            [
                _("yes"),
                *(
                    f"{one.caption.label}: {one.in_words(given[key])}"
                    for key, one in parts.items()
                    if key in given
                ),
            ]
        )


class Picture(Control):
    """An image's control.

    Its state has the image's digest, so that megabytes do not go to the page and back.
    """

    template = "image"

    def shown(self, value: Any) -> Any:
        if not value:
            return {"digest": "", "alt": ""}
        image = Image.model_construct(**({"src": value} if isinstance(value, str) else value))
        self.context.images[image.digest] = image.src
        return {"digest": image.digest, "alt": image.alt}

    def posted(self) -> Any:
        context = self.context
        if context.request.FILES.get(self.name):
            try:
                content = read_upload(context.request.FILES[self.name], side=IMAGE_SIDE)
            except forms.ValidationError as problem:
                raise Refusal(problem.messages[0]) from None
            source = f"data:{content.media_type};base64,{base64.b64encode(content.data).decode()}"
            return self.shown({"src": source, "alt": context.text(f"{self.name}-alt")})
        if context.action == f"remove {self.name}":
            return self.shown(None)
        return {part: context.text(f"{self.name}-{part}") for part in ("digest", "alt")}

    def stored(self, state: Any) -> Any:
        source = self.context.images.get(state["digest"])
        return source and {"src": source, "alt": state["alt"].strip()}

    def in_words(self, value: Any) -> str:
        return _("an image (%(digest)s)") % {"digest": self.shown(value)["digest"][:4]} if value else ""


class Row(NamedTuple):
    name: str
    value: str  # An option's, as JSON. It is what keeps the option's answers while its label changes.
    first: Control
    rest: list[Control]


class Rows(Control):
    """A list of objects, each of which is a row. One whose first field is blank is left out."""

    template = "rows"

    @property
    def rows(self) -> list[Row]:
        """The rows that are stored, and a blank one to type the next into."""
        blank: Document = {
            "value": self._new_value(),
            "parts": _shown(self.inner, self.context, self.name, {}),
        }
        rows = []
        for number, row in enumerate([*self.state, blank]):
            name = f"{self.name}-{number}"
            first, *rest = _bound(controls_for(self.inner, self.context, name), row["parts"]).values()
            rows.append(Row(name, row["value"], first, rest))
        return rows

    def shown(self, value: Any) -> Any:
        return [
            {"value": self._value_of(row), "parts": _shown(self.inner, self.context, self.name, row)}
            for row in map(self._as_row, value or ())
        ]

    def posted(self) -> Any:
        rows: list[Document] = [
            {"value": self.context.text(f"{name}-value"), "parts": _posted(self.inner, self.context, name)}
            for name in self.context.texts(self.name)
        ]
        return [row for row in rows if next(iter(row["parts"].values())).strip()]

    def stored(self, state: Any) -> Any:
        return [self._row_from(row) for row in state] or None

    def in_words(self, value: Any) -> str:
        parts = controls_for(self.inner, self.context, self.name)

        def row_in_words(row: Document) -> str:
            first, *rest = (one.in_words(row[key]) if key in row else "" for key, one in parts.items())
            return f"{first} ({', '.join(filter(None, rest))})" if any(rest) else first

        return ", ".join(row_in_words(self._as_row(row)) for row in value or ())

    def _as_row(self, row: Any) -> Document:
        return {next(iter(self.inner.model_fields)): row} if isinstance(row, str) else dict(row)

    def _value_of(self, row: Document) -> str:
        return ""

    def _new_value(self) -> str:
        return ""

    def _row_from(self, state: Document) -> Document:
        return _stored(self.inner, self.context, self.name, state["parts"])


class Options(Rows):
    """A list of options, which can also be pasted. The state of a long one is its labels as lines."""

    takes_a_list = True

    @property
    def template_name(self) -> str:
        return super().template_name.replace("rows", "long_list" if isinstance(self.state, str) else "rows")

    def shown(self, value: Any) -> Any:
        self.before = [as_option(option) for option in value or ()]
        if len(self.before) > _MOST_ROWS:
            return "\n".join(option["label"] for option in self.before)
        return super().shown(value)

    def posted(self) -> Any:
        if f"{self.name}-lines" in self.context.request.POST:
            return self.context.text(f"{self.name}-lines")
        rows = super().posted()
        if self.context.action:  # Not while the list is still being typed.
            known = {row["parts"]["label"].strip().casefold() for row in rows}
            labels = (
                _LIST_MARK.sub("", line, 1) if _LIST_MARK.match(line) else line
                for line in _lines(self.context.text(f"{self.name}-pasted"))
            )
            fresh = {label.casefold(): label for label in labels if label.casefold() not in known}
            blank = _shown(self.inner, self.context, self.name, {})
            rows += [
                {"value": self._new_value(), "parts": {**blank, "label": label}} for label in fresh.values()
            ]
        return rows

    def stored(self, state: Any) -> Any:
        if not isinstance(state, str):
            return self._with_published_values(super().stored(state) or []) or None
        waiting: dict[str, list[Document]] = {}
        for option in reversed(self.before):
            waiting.setdefault(option["label"], []).append(option)
        return [waiting[label].pop() if waiting.get(label) else label for label in _lines(state)] or None

    def _with_published_values(self, rows: list[Document]) -> list[Document]:
        """Gives a published label its own value again, in whichever row it has been typed."""
        published = (
            () if self._follows_labels else getattr(self.context.published, self.name.removeprefix("s-"), ())
        )
        values = {option.label: option.value for option in published}
        waiting = [row for row in rows if row.get("value", row["label"]) != values.get(row["label"])]
        in_place = {row["label"] for row in rows if row not in waiting}
        claims = {row["label"]: row for row in waiting if row["label"] in values.keys() - in_place}
        for row in waiting:
            value = row.get("value", row["label"])
            if claims.get(row["label"]) is row:
                row["value"] = values[row["label"]]
            elif any(value == values[label] for label in claims):
                # The same on each save, since the page goes on posting the value that it had.
                row["value"] = f"new-{digest(self.context.text('item') + str(value))[:8]}"
        return rows

    @property
    def _follows_labels(self) -> bool:
        return bool(self.context.node and getattr(self.context.node.item_type, "reads_its_options", False))

    def _as_row(self, row: Any) -> Document:
        return as_option(row)

    def _value_of(self, row: Document) -> str:
        value = row.get("value", None if self._follows_labels else row["label"])
        return "" if value is None else json.dumps(value)

    def _new_value(self) -> str:
        return "" if self._follows_labels else json.dumps(new_id())

    def _row_from(self, state: Document) -> Document:
        row = super()._row_from(state)
        value = base.Json(self.context, self.name, self.caption).stored(state["value"])
        return {**row, "value": value} if isinstance(value, str | int) and value != row["label"] else row


class _Field(NamedTuple):
    caption: Caption
    control: type[Control]
    default: Any
    values: tuple[Any, ...]  # Of a `Literal`.
    inner: Any


def controls_for(model: type[Strict], context: FormContext, prefix: str) -> dict[str, Control]:
    controls = {}
    for key, found in _fields_of(model).items():
        choices = {str(one): found.caption.choices.get(one) or capfirst(str(one)) for one in found.values}
        if found.control is base.Menu and not found.values:
            choices = {"": "—"} | {
                one.key: one.label for one in context.draft.nodes if issubclass(one.item_type, Money)
            }
        controls[key] = found.control(
            context, f"{prefix}-{key}", found.caption, found.default, choices, found.inner
        )
    return controls


def captions_of(model: type[Strict]) -> dict[str, Caption]:
    return {key: found.caption for key, found in _fields_of(model).items()}


@cache
def _fields_of(model: type[Strict]) -> dict[str, _Field]:
    """Returns the fields to edit: its words and options, then the class's own, then its bases'."""
    captions: dict[str, Caption | None] = {}
    for cls in model.__mro__:
        for name, caption in vars(cls).get("captions", {}).items():
            captions.setdefault(name, caption)
    unnamed = {
        name: Caption(capfirst(name.replace("_", " "))) for name in model.model_fields if name not in captions
    }
    fields = {}
    for name, caption in (unnamed | captions).items():
        if caption and (info := model.model_fields.get(name)):
            control, values, inner = _control_for(info.annotation, info.metadata, caption)
            default = None if info.is_required() else info.get_default(call_default_factory=True)
            fields[info.alias or name] = _Field(caption, control, default, values, inner)
    leading = ["question"] if "question" in fields and model.model_fields["question"].is_required() else []
    lists = [name for name, one in fields.items() if one.control is Options and not one.caption.is_rare]
    return {name: fields[name] for name in [*leading, *lists, *fields]}


def _control_for(
    annotation: Any, notes: list[Any], caption: Caption
) -> tuple[type[Control], tuple[Any, ...], Any]:
    if caption.control:
        return (
            {"condition": logic.RuleList, "score": logic.Score, "answer": base.TypedValue}[caption.control],
            (),
            None,
        )
    kind, notes = _bare(annotation, notes)
    if get_origin(kind) is list:
        each = _bare(get_args(kind)[0], [])[0]
        if get_origin(each) is Literal:
            return base.Ticks, get_args(each), None
        if isinstance(each, type) and issubclass(each, Strict):
            return Options if issubclass(each, Option) else Rows, (), each
        return base.Lines if each is str else base.Json, (), None
    if get_origin(kind) is Literal and all(isinstance(one, str) for one in get_args(kind)):
        return base.Menu, get_args(kind), None
    if isinstance(kind, type) and issubclass(kind, Strict):
        return Picture if kind is Image else Nested, (), kind
    noted = {"expression": logic.Formula, "prose": base.Prose, "key": base.Menu, "line": base.Words}
    plain: dict[Any, type[Control]] = {str: Control, bool: base.Tick, int: base.Number, float: base.Number}
    return next((one for note, one in noted.items() if note in notes), plain.get(kind, base.Json)), (), None


def _bare(annotation: Any, notes: list[Any]) -> tuple[Any, list[Any]]:
    """Returns the type inside `Annotated` and `| None`, with all the notes on it."""
    arguments = [one for one in get_args(annotation) if one is not NoneType]
    if get_origin(annotation) is Annotated:
        return _bare(arguments[0], [*notes, *arguments[1:]])
    if get_origin(annotation) in (Union, UnionType) and len(arguments) == 1:
        return _bare(arguments[0], notes)
    return annotation, notes


def _shown(model: type[Strict], context: FormContext, prefix: str, value: Document) -> Document:
    return {key: one.shown(value.get(key)) for key, one in controls_for(model, context, prefix).items()}


def _posted(model: type[Strict], context: FormContext, prefix: str) -> Document:
    return {key: one.posted() for key, one in controls_for(model, context, prefix).items()}


def _stored(model: type[Strict], context: FormContext, prefix: str, state: Document) -> Document:
    values = {key: one.stored(state[key]) for key, one in controls_for(model, context, prefix).items()}
    return {key: value for key, value in values.items() if value is not None}


def _bound(controls: dict[str, Control], state: Document) -> dict[str, Control]:
    for key, control in controls.items():
        control.state = state[key]
    return controls


def _lines(text: str) -> list[str]:
    return [" ".join(line.split()) for line in text.splitlines() if line.strip()]
