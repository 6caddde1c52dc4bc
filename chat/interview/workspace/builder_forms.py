"""The editor's fields, and their translation to and from a journey document.

They accept anything, so that a draft is saved with its mistakes. `validation.check` finds those.
"""

import re
from typing import Any

from django import forms
from django.utils.text import slugify
from django.utils.translation import gettext_lazy as _

from chat.interview.question_types.yes_no import YesNo
from chat.interview.text import storable

Document = dict[str, Any]

TYPES = [
    ("text", _("Text")),
    ("choice", _("Choice")),
    ("yes_no", _("Yes or no")),
    ("number", _("Number")),
    ("money", _("Money")),
    ("date", _("Date")),
    ("email", _("Email address")),
    ("url", _("Web address")),
]
_TESTS = ("is", "is_not", "at_least", "at_most")


def _text(label: Any, help_text: Any = "", *, rows: int = 0, **attributes: str) -> forms.CharField:
    attributes["dir"] = "auto"
    widget = forms.Textarea({"rows": rows, **attributes}) if rows else forms.TextInput(attributes)
    return forms.CharField(label=label, help_text=help_text, widget=widget, required=False)


def _tick(label: Any) -> forms.BooleanField:
    return forms.BooleanField(label=label, required=False)


def _pick(label: Any, choices: Any) -> forms.CharField:
    return forms.CharField(label=label, widget=forms.Select(choices=choices), required=False)


class Part(forms.Form):
    """One object of the document."""

    defaults: Document = {}

    def __init__(self, document: Document, *, prefix: str) -> None:
        super().__init__(initial=self.flatten({**self.defaults, **document}), prefix=prefix, label_suffix="")
        self.mistakes: dict[str, list[str]] = {}

    @classmethod
    def flatten(cls, document: Document) -> Document:
        return document

    @classmethod
    def read(cls, data: Any, prefix: str) -> Document:
        return {
            name: f"{prefix}-{name}" in data
            if isinstance(field, forms.BooleanField)
            else storable(data.get(f"{prefix}-{name}", "")).replace("\r\n", "\n").strip()
            for name, field in cls.base_fields.items()
        }


class JourneyForm(Part):
    defaults = {"resume": True}

    title = _text(_("Title"))
    name = _text(_("Your name or business"), _("Shown at the top of the start page, with your logo."))
    description = _text(_("Description"), _("One sentence for the start page."), rows=2)
    greeting = _text(_("Greeting"), _("Said before the first question."), rows=2)
    tone = _text(_("Tone"), _("How the AI should speak, such as “formal and reassuring”."), rows=2)
    consent = _text(_("Consent"), _("If given, people must agree to it before they start."), rows=2)
    accent = _text(
        _("Accent colour"),
        _("It is darkened or lightened as needed to stay readable."),
        placeholder="#1b6b5c",
    )
    pace = _pick(
        _("Pace"),
        [("model", _("The AI leads every turn")), ("quick", _("Quick: a tap brings the next card at once"))],
    )
    model = _text(_("Model"), _("Leave it empty for the site’s own. Or an alias, or provider:model."))
    time_zone = _text(
        _("Time zone"),
        _("For “today” and “tomorrow”, when a browser does not give its own."),
        placeholder="America/Chicago",
    )
    files = _tick(_("People can attach files"))  # type: ignore[assignment]
    resume = _tick(_("Offer to resume (turn off for shared devices)"))


class QuestionForm(Part):
    defaults = {"required": True, "other": True}

    question = _text(_("Question"))
    type = _pick(_("Type"), TYPES)
    options = _text(_("Options"), _("One a line. Add a description after a bar: Gold | Best value"), rows=4)
    required = _tick(_("Required"))
    multi = _tick(_("Several picks"))
    other = _tick(_("Offer Other"))
    suggest = _tick(_("The AI suggests options"))
    label = _text(_("Short label"), _("Heads its column."))
    key = _text(_("Key"), _("Its name in exports. Keep it once you have answers."))
    why = _text(_("Why you ask"), _("Told to someone who hesitates."))
    when_key = _pick(_("Ask only after"), [])
    when_is = _text(_("If that answer is"), _("Any of these, one a line."), rows=2)
    when_is_not = _text(_("If it is not"), rows=2)
    when_at_least = _text(_("If it is at least"), inputmode="decimal")
    when_at_most = _text(_("If it is at most"), inputmode="decimal")

    @classmethod
    def flatten(cls, document: Document) -> Document:
        options = map(_option_line, document.get("options", ()))
        when = {f"when_{name}": _as_text(value) for name, value in document.get("when", {}).items()}
        return {**document, "options": "\n".join(options), **when}

    @classmethod
    def read(cls, data: Any, prefix: str) -> Document:
        values = super().read(data, prefix)
        when = {name: text for name in ("key", *_TESTS) if (text := values.pop(f"when_{name}"))}
        if "key" in when:
            values["when"] = {
                name: _lines(text) if name in ("is", "is_not") else text for name, text in when.items()
            }
        values["options"] = list(map(_read_option, _lines(values["options"])))
        return values


class WordingForm(Part):
    """An item that has more to it than `QuestionForm` can show. All but its words are kept as they are."""

    question = _text(_("Question"))
    text = _text(_("Text"), rows=3)
    label = _text(_("Short label"))

    def __init__(self, document: Document, *, prefix: str) -> None:
        super().__init__(document, prefix=prefix)
        self.fields = {name: field for name, field in self.fields.items() if name in document}
        self.kept = [name for name in document if name not in (*self.fields, "key", "type", "source_id")]

    @classmethod
    def read(cls, data: Any, prefix: str) -> Document:
        return {name: text for name, text in super().read(data, prefix).items() if f"{prefix}-{name}" in data}


class ReportForm(Part):
    title = _text(_("Title"))
    invitation = _text(_("Heading of the review"), placeholder="Ready to build your plan?")
    instructions = _text(_("Instructions for the AI"), rows=3)


class SectionForm(Part):
    title = _text(_("Title"))
    kind = _pick(_("Kind"), [("text", _("Text")), ("split", _("Text and a chart of percentages"))])
    instructions = _text(_("What it should cover"), rows=2)
    of = _pick(_("The chart divides"), [])

    @classmethod
    def read(cls, data: Any, prefix: str) -> Document:
        return {name: value for name, value in super().read(data, prefix).items() if value or name == "title"}


def give_keys(questions: list[Document]) -> None:
    """So that an operator need never think of one."""
    taken = {question.get("key") for question in questions}
    for question in questions:
        if not question.get("key") and question.get("question"):
            words = re.findall(r"[a-z][a-z0-9]*", slugify(question.get("label") or question["question"]))[-3:]
            stem = "_".join(words)[:56] or "question"
            candidates = [stem, *(f"{stem}_{number}" for number in range(2, len(taken) + 2))]
            question["key"] = next(key for key in candidates if key not in taken)
            taken.add(question["key"])


def read_yes_and_no(questions: list[Document]) -> None:
    yes_no = {question["key"] for question in questions if question.get("type") == YesNo.name}
    conditions = [question["when"] for question in questions if isinstance(question.get("when"), dict)]
    for when in (when for when in conditions if when.get("key") in yes_no):
        for test in when.keys() & {"is", "is_not"}:
            when[test] = [{"yes": True, "no": False}.get(str(word).lower(), word) for word in when[test]]


def _option_line(option: str | Document) -> str:
    label, more = (option, "") if isinstance(option, str) else (option["label"], option.get("description"))
    return " | ".join(filter(None, [label.replace(" | ", r" \| "), more]))


def _read_option(line: str) -> str | Document:
    label, _bar, more = line.partition(" | ")
    label = label.replace(r" \| ", " | ")
    return {"label": label, "description": more} if more else label


def _lines(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines() if line.strip()]


def _as_text(value: Any) -> str:
    if isinstance(value, list):
        return "\n".join(map(_as_text, value))
    if isinstance(value, bool):
        return "yes" if value else "no"
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)
