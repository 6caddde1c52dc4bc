from collections.abc import Iterator, Mapping, Sequence
from random import Random
from typing import Any, Literal

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from chat.interview.expressions.values import TEXT, Kind, Type
from chat.interview.question_types.base.fields import Caption
from chat.interview.question_types.base.question import FormData, Question
from chat.interview.question_types.base.registry import register
from chat.interview.reading import postal_addresses
from chat.interview.reading.outcomes import Certainty, Found, Outcome, Reading, Unclear, Value
from chat.interview.reading.text import tidy

Part = Literal["street", "line2", "city", "region", "postcode", "country"]

# Each part's label, and its name for a browser's autofill.
_PARTS = {
    "street": (gettext_lazy("Street address"), "address-line1"),
    "line2": (gettext_lazy("Flat, suite or unit"), "address-line2"),
    "city": (gettext_lazy("Town or city"), "address-level2"),
    "region": (gettext_lazy("State or region"), "address-level1"),
    "postcode": (gettext_lazy("Postal code"), "postal-code"),
    "country": (gettext_lazy("Country"), "country-name"),
}
_LABELS = {part: label for part, (label, _autofill) in _PARTS.items()}
_LONGEST_PART = 200


@register
class Address(Question):
    """A postal address. The value has the parts that were given, by name."""

    name = "address"
    verbose_name = gettext_lazy("Address")
    template = "interview/question_types/address.html"
    answer_format = "street: …; line2: …; city: …; region: …; postcode: …; country: … (those that they gave)"
    longest_reply = 1500

    parts: list[Part] = ["street", "line2", "city", "region", "postcode", "country"]
    required_parts: list[Part] = ["street", "city"]

    captions = {
        "parts": Caption(gettext_lazy("Ask for"), choices=_LABELS),
        "required_parts": Caption(gettext_lazy("Require"), choices=_LABELS),
    }

    def parse(self, text: str) -> Found:
        parts = postal_addresses.split(text)
        if parts is None:
            return Unclear("no_address", _("I can’t tell which part is which. Please fill in the boxes."))
        outcome = self.load(parts)
        if isinstance(outcome, Unclear):
            return outcome
        is_sure = outcome.value.keys() == parts.keys() and postal_addresses.is_clear(text, parts)
        return [Reading(outcome.value, certainty=Certainty.SURE if is_sure else Certainty.LIKELY)]

    def own_words(self, value: Any) -> Sequence[str]:
        return list(value.values())

    def read_control(self, data: FormData) -> Outcome:
        return self.load({part: data.get(part, "") for part in self.parts})

    def load(self, value: Any) -> Value | Unclear:
        if not isinstance(value, dict):
            return super().load(value)
        parts = {name: " ".join(tidy(str(value.get(name) or "")).split()) for name in _PARTS}
        if not any(parts.values()) or value.keys() - _PARTS.keys():
            return Unclear("empty", _("Please fill in the address."))
        return Value({name: text for name, text in parts.items() if text and name in self.parts})

    def problem_with(self, value: Any) -> str:
        if any(len(text) > _LONGEST_PART for text in value.values()):
            return _("Each part can have up to %(limit)d characters.") % {"limit": _LONGEST_PART}
        missing = [part for part in self.parts if part in self.required_parts and part not in value]
        labels = ", ".join(str(_PARTS[part][0]) for part in missing)
        return _("This is missing: %(parts)s.") % {"parts": labels} if missing else ""

    def sample(self, chance: Random) -> Any:
        return {
            "street": f"{chance.randint(1, 99)} {chance.choice(['Mill Road', 'Park Avenue'])}",
            "line2": f"Unit {chance.randint(1, 9)}",
            "city": chance.choice(["Dayton", "Akron", "Toledo"]),
            "region": "Ohio",
            "postcode": str(chance.randint(43001, 45999)),
            "country": "United States",
        }

    def errors(self) -> Iterator[tuple[str, str]]:
        if not self.parts or len(set(self.parts)) < len(self.parts):
            yield "parts", _("List each part once.")
        yield from super().errors()

    def form_data(self, value: Any) -> dict[str, list[str]]:
        return {part: [text] for part, text in value.items()}

    def control_context(self, data: FormData) -> dict[str, Any]:
        boxes = [
            (part, *_PARTS[part], data.get(part, ""), part in self.required_parts) for part in self.parts
        ]
        return {"boxes": boxes}

    def show(self, value: Any) -> str:
        return ", ".join(value[part] for part in _PARTS if part in value)

    def as_typed(self, value: Any) -> str:
        return "; ".join(f"{part}: {value[part]}" for part in _PARTS if part in value)

    @property
    def value_type(self) -> Type:
        return Type(Kind.RECORD, parts=dict.fromkeys(self.parts, TEXT))

    @property
    def columns(self) -> Sequence[str]:
        return self.parts

    @property
    def sheet_columns(self) -> Mapping[str, str]:
        return {part: str(_LABELS[part]) for part in self.parts}

    def cells(self, value: Any) -> Mapping[str, str]:
        return dict(value)
