"""A form for a tool's question, made from the flat JSON Schema that MCP's elicitation allows."""

from collections.abc import Mapping
from datetime import date
from functools import cached_property
from typing import Any

from django import forms
from django.utils.text import capfirst
from django.utils.translation import gettext as _

from chat.engine.agents.ask_user import TypedText

MAX_FIELDS = 30

Schema = Mapping[str, Any]


class QuestionForm(forms.Form):
    """A form for a server's question. Fields are named by position, so none can clash with the card's own."""

    def __init__(self, data: Any = None, *, schema: Schema) -> None:
        super().__init__(data, auto_id=False, label_suffix="")
        properties = schema.get("properties", {})
        if len(properties) > MAX_FIELDS:
            raise ValueError(f"it has over {MAX_FIELDS} fields")
        self.names = {f"field{number}": name for number, name in enumerate(properties, 1)}
        for field, name in self.names.items():
            one = properties[name]
            self.fields[field] = _field(
                one,
                label=str(one.get("title") or capfirst(name.replace("_", " "))),
                help_text=str(one.get("description", "")),
                required=name in schema.get("required", ()),
                initial=one.get("default"),
            )

    @cached_property
    def only_choice(self) -> forms.BoundField | None:
        """The field, if the whole question is one pick, and so is answered by one tap."""
        return self["field1"] if [*map(type, self.fields.values())] == [forms.TypedChoiceField] else None

    @property
    def problem(self) -> str:
        return " ".join(f"{self[name].label}: {error}" for name in self.errors for error in self.errors[name])

    @property
    def answer(self) -> dict[str, Any]:
        """What the server is sent, from a valid form. An empty field is left out."""
        return {
            self.names[field]: value.isoformat() if isinstance(value, date) else value
            for field, value in self.cleaned_data.items()
            if value not in (None, "", [])
        }

    def in_words(self, answer: Mapping[str, Any]) -> list[str]:
        lines = []
        for field, name in self.names.items():
            if name in answer:
                labels = dict(getattr(self.fields[field], "choices", ()))
                values = answer[name] if isinstance(answer[name], list) else [answer[name]]
                words = ", ".join(labels.get(str(value), str(value)) for value in values)
                lines.append(f"{self[field].label}: {words}" if len(self.names) > 1 else words)
        return lines


def _field(schema: Schema, **options: Any) -> forms.Field:
    lengths = {"min_length": schema.get("minLength"), "max_length": schema.get("maxLength")}
    limits: dict[str, Any] = {"min_value": schema.get("minimum"), "max_value": schema.get("maximum")}
    match schema.get("type"), schema.get("format"):
        case "array", _format:
            return _Picks(schema, choices=_choices(schema["items"]), **options)
        case "boolean", _format:
            choices = [("True", _("Yes")), ("False", _("No"))]
            return _one_pick(choices, coerce=lambda value: value == "True", **options)
        case "string" | None, _format if schema.keys() & {"enum", "oneOf", "anyOf"}:
            return _one_pick(_choices(schema), **options)
        case "integer", _format:
            return forms.IntegerField(**limits, **options)
        case "number", _format:
            return forms.FloatField(**limits, **options)
        case "string", "date":
            return forms.DateField(widget=forms.DateInput({"type": "date"}), **options)
        case "string", "date-time":
            return forms.DateTimeField(widget=forms.DateTimeInput({"type": "datetime-local"}), **options)
        case "string", "email":
            return forms.EmailField(**options)
        case "string", "uri":
            return forms.URLField(assume_scheme="https", max_length=2000, **options)
        case "string", _format:
            return TypedText(**lengths, **options)
    raise ValueError(f"“{options['label']}” is not text, a number, a yes or no, or a choice")


def _one_pick(choices: list[tuple[str, str]], **options: Any) -> forms.Field:
    return forms.TypedChoiceField(choices=choices, widget=forms.RadioSelect, **options)


def _choices(schema: Schema) -> list[tuple[str, str]]:
    if "enum" in schema:
        labels = schema.get("enumNames") or schema["enum"]
        return [(str(value), str(label)) for value, label in zip(schema["enum"], labels, strict=True)]
    options = schema.get("oneOf") or schema["anyOf"]
    return [(str(option["const"]), str(option.get("title", option["const"]))) for option in options]


class _Picks(forms.MultipleChoiceField):
    widget = forms.CheckboxSelectMultiple

    def __init__(self, schema: Schema, **options: Any) -> None:
        super().__init__(**options)
        self.fewest, self.most = int(schema.get("minItems", 0)), int(schema.get("maxItems", 0))

    def validate(self, value: Any) -> None:
        super().validate(value)
        if value and len(value) < self.fewest:
            raise forms.ValidationError(_("Pick at least %(count)d.") % {"count": self.fewest})
        if 0 < self.most < len(value):
            raise forms.ValidationError(_("Pick up to %(count)d.") % {"count": self.most})
