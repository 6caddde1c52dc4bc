"""Reads each type of field as the settings of a journey's item. Its words and its logic come later."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from django.utils.translation import gettext as _

from chat.interview.definitions.importers.keys import Keys, is_readable
from chat.interview.definitions.importers.source import Source, quoted
from chat.interview.definitions.importers.typeform import markup
from chat.interview.definitions.importers.typeform.choices import Choice, ChoiceIndex, read_choices
from chat.interview.question_types.base.options import LONG_LIST
from chat.interview.reading.phones import is_a_country

Settings = dict[str, Any]

_COSMETIC_PROPERTIES = {
    *("button_text", "show_button", "hide_marks", "vertical_alignment", "supersized", "show_labels"),
    *("shape", "structure", "separator", "placeholder", "share_icons"),
}


@dataclass(eq=False)
class Field:
    """A field or a screen."""

    source: Source
    ref: str
    id: str
    title: str
    description: str
    key: str = ""
    settings: Settings = field(default_factory=dict)  # Empty if it is left out.
    choices: list[Choice] = field(default_factory=list)
    scale_labels: dict[str, str] = field(default_factory=dict)
    redirect: str = ""
    fields: list["Field"] = field(default_factory=list)  # Of a group.
    rows: list["Field"] = field(default_factory=list)  # Of a matrix.
    is_one_page: bool = False  # Whether Typeform shows all of its fields at once.

    @property
    def type(self) -> str:
        """Its type in the journey."""
        return str(self.settings.get("type", ""))

    @property
    def properties(self) -> Source:
        return self.source.inner("properties")

    @property
    def validations(self) -> Source:
        return self.source.inner("validations")

    @property
    def has_readable_ref(self) -> bool:
        return is_readable(self.ref)

    @cached_property
    def choice_index(self) -> ChoiceIndex:
        return ChoiceIndex(self.choices)

    def with_descendants(self) -> Iterator["Field"]:
        yield self
        for inner in self.fields:
            yield from inner.with_descendants()


class _LeftOut(Exception):
    """Journey cannot ask a field. The message says why."""


def read_words(parent: Source, data: Any, place: str) -> Field:
    """Reads what fields and screens have in common. `place` names it if it has no title."""
    unnamed = parent.named(data, place)
    title, identifier = unnamed.text("title"), unnamed.text("ref") or unnamed.text("id")
    words = markup.plain(title[:1000])
    where = quoted(words) if words else place
    source = parent.named(data, f"{where} ({quoted(identifier, 260)[1:-1]})" if identifier else where)
    description = source.inner("properties").text("description")
    return Field(source, source.text("ref"), source.text("id"), source.text("title"), description)


def read_fields(parent: Source) -> list[Field]:
    fields = []
    for number, data in enumerate(parent.listed("fields"), 1):
        place = _("%(where)s, field %(number)d") % {"where": parent.where, "number": number}
        fields.append(_read_field(read_words(parent, data, place)))
    return fields


def lose_the_rest(field: Field) -> None:
    """Names its pictures, and each setting that has not been read."""
    for attachment in (field.source.inner("attachment"), field.source.inner("layout").inner("attachment")):
        if attachment.data:
            is_a_video = attachment.text("type") == "video"
            lost = (
                _("Its video is not shown: %(href)s.")
                if is_a_video
                else _("Its image is not shown: %(href)s.")
            )
            field.source.lose(lost % {"href": quoted(attachment.text("href"), 200)})
    field.source.inner("validations").lose_unread()
    field.properties.lose_unread(_COSMETIC_PROPERTIES)
    field.source.lose_unread({"subfield_key"})


def _read_field(field: Field) -> Field:
    kind = field.source.text("type")
    required = field.validations.flag("required")
    try:
        field.settings = FIELD_TYPES.get(kind, _unknown)(field)
    except _LeftOut as reason:
        field.source.lose(_("It is left out. %(reason)s") % {"reason": reason})
        return field
    if field.type not in ("group", "notice"):
        field.settings.setdefault("required", required)
    lose_the_rest(field)
    return field


def _unknown(field: Field) -> Settings:
    if kind := field.source.text("type"):
        raise _LeftOut(_("Journey has nothing like a field of the type %(type)s.") % {"type": quoted(kind)})
    raise _LeftOut(_("It has no type."))


def _text(field: Field) -> Settings:
    kind = "long_text" if field.source.text("type") == "long_text" else "text"
    return {"type": kind, **_limits(field, max_length=_positive(field, "max_length"))}


def _number(field: Field) -> Settings:
    least, most = field.validations.whole("min_value"), field.validations.whole("max_value")
    if (digits := _positive(field, "max_length")) and digits < 15:
        most = 10**digits - 1 if most is None else min(most, 10**digits - 1)
    return {"type": "number", "whole": True, **_limits(field, min=least, max=most)}


def _phone(field: Field) -> Settings:
    country = field.properties.text("default_country_code").upper() or "US"
    if is_a_country(country):
        return {"type": "phone", "country": country}
    field.source.lose(
        _("Its default country, %(code)s, is not one that Journey knows.") % {"code": quoted(country)}
    )
    return {"type": "phone"}


def _file(field: Field) -> Settings:
    field.source.lose(_("It takes only an image, a PDF or a text file, where Typeform takes any file."))
    return {"type": "file"}


def _choice(field: Field, *, multi: bool = False) -> Settings:
    field.choices = read_choices(field.properties)
    if not field.choices:
        raise _LeftOut(_("It has no choices."))
    multi = field.properties.flag("allow_multiple_selection") or multi
    other = field.properties.flag("allow_other_choice")
    least, most = _positive(field, "min_selection"), _positive(field, "max_selection")
    if multi and least and least > len(field.choices) + other:
        field.source.lose(_("It asks for more picks than it has choices, so that limit is left out."))
        least = None
    several = {"multi": True, **_limits(field, min=least, max=most)} if multi else {}
    return {"type": "choice", "other": other, **several}


def _checkbox(field: Field) -> Settings:
    return _choice(field, multi=True) if field.properties.listed("choices") else {"type": "consent"}


def _ranking(field: Field) -> Settings:
    field.choices = read_choices(field.properties)
    if not 2 <= len(field.choices) <= LONG_LIST:
        raise _LeftOut(_("A ranking needs 2 to %(limit)d options.") % {"limit": LONG_LIST})
    field.properties.value("allow_multiple_selection")  # Typeform sets it on every ranking.
    if {_positive(field, "min_selection"), _positive(field, "max_selection")} - {None, len(field.choices)}:
        field.source.lose(_("All of its options must be ranked, and not just some."))
    return {"type": "ranking"}


def _scale(field: Field) -> Settings:
    kind, labels = field.source.text("type"), field.properties.inner("labels")
    first = int(field.properties.flag("start_at_one") or kind == "rating")
    steps = field.properties.whole("steps") or (5 if kind == "rating" else 11)
    if not 2 <= steps <= 100:
        raise _LeftOut(_("A scale needs 2 to 100 steps."))
    sides = {"min_label": "left", "mid_label": "center", "max_label": "right"}
    field.scale_labels = {name: labels.text(side) for name, side in sides.items()}
    labels.lose_unread()
    settings = {"type": "scale", "min": first, "max": first + steps - 1}
    if kind == "rating" and steps <= 10:
        return {**settings, "style": "stars"}
    return {**settings, "style": "nps"} if (kind, first, steps) == ("nps", 0, 11) else settings


def _group(field: Field) -> Settings:
    field.fields = read_fields(field.properties)
    field.is_one_page = field.source.text("type") != "group"
    if not field.fields:
        if field.is_one_page:
            raise _LeftOut(_("It has no fields."))
        return {"type": "notice"}
    if not any(inner.type not in ("", "group") for inner in field.with_descendants()):
        field.source.lose(_("It is left out, as all of its fields are."))
    is_all_required = all(inner.settings.get("required") for inner in field.fields)
    if field.validations.flag("required") and not is_all_required:
        field.source.lose(_("It is required as a whole, and Journey goes by each of its fields."))
    return {"type": "group"}


def _matrix(field: Field) -> Settings:
    """Reads a matrix. One whose rows differ in more than their words stays a group of questions."""
    group = _group(field)
    first = field.fields[0]
    if len(field.fields) > LONG_LIST or not all(_is_a_row_like(row, first) for row in field.fields):
        return group
    field.rows, field.fields, field.choices = field.fields, [], first.choices
    if any(_values(row) != _values(first) for row in field.rows):  # Each row has refs of its own.
        field.choices = [choice._replace(value=choice.fallback_value) for choice in first.choices]
    keys = Keys()
    for row in field.rows:
        row.key = keys.claim(row.ref) if row.has_readable_ref else ""
        row.key = row.key or keys.make(markup.plain(row.title[:1000], ""), "row")
        pairs = zip(row.choices, _values(field), strict=True)
        row.choices = [choice._replace(value=value) for choice, value in pairs]
    return {"type": "matrix", "multi": "multi" in first.settings, "required": first.settings["required"]}


def _is_a_row_like(row: Field, first: Field) -> bool:
    is_plain = row.type == "choice" and not (row.settings["other"] or row.settings.keys() & {"min", "max"})
    labels = [choice.label for choice in row.choices]
    is_same = row.settings == first.settings and labels == [choice.label for choice in first.choices]
    return is_plain and is_same and len(labels) <= LONG_LIST and not row.description


def _values(field: Field) -> list[str]:
    return [choice.value for choice in field.choices]


def _positive(field: Field, name: str) -> int | None:
    """Returns a validation for which zero means no limit."""
    number = field.validations.whole(name)
    return number if number and number > 0 else None


def _limits(field: Field, **limits: int | None) -> Settings:
    given = {name: limit for name, limit in limits.items() if limit is not None}
    if {"min", "max"} <= given.keys() and given["min"] > given["max"]:
        field.source.lose(_("Its least is above its most, so both limits are left out."))
        return {}
    return given


def _just(**settings: Any) -> Callable[[Field], Settings]:
    return lambda field: dict(settings)


FIELD_TYPES: dict[str, Callable[[Field], Settings]] = {
    "short_text": _text,
    "long_text": _text,
    "number": _number,
    "email": _just(type="email"),
    "website": _just(type="url"),
    "phone_number": _phone,
    "date": _just(type="date"),
    "time": _just(type="time"),
    "yes_no": _just(type="yes_no", other=False),
    "legal": _just(type="consent"),
    "checkbox": _checkbox,
    "multiple_choice": _choice,
    "picture_choice": _choice,
    "dropdown": _choice,
    "ranking": _ranking,
    "opinion_scale": _scale,
    "rating": _scale,
    "nps": _scale,
    "matrix": _matrix,
    "file_upload": _file,
    "statement": _just(type="notice"),
    "group": _group,
    "inline_group": _group,
    "contact_info": _group,
    "address": _group,
}
