"""Puts a field's words into a journey's item, moving or naming whatever is too long for its place."""

import re
from collections.abc import Callable, Sequence
from typing import Any

from django.utils.translation import gettext as _
from pydantic import ValidationError

from chat.interview.definitions.importers.keys import reads_well, shorten
from chat.interview.definitions.importers.source import quoted
from chat.interview.definitions.importers.typeform import markup
from chat.interview.definitions.importers.typeform.choices import LONGEST_LABEL, Distinct
from chat.interview.definitions.importers.typeform.fields import Field
from chat.interview.definitions.importers.typeform.form import Form, Subject
from chat.interview.expressions.syntax import Reference
from chat.interview.expressions.values import as_text
from chat.interview.question_types.base.options import LONG_LIST
from chat.interview.question_types.ending import Ending

_LONGEST_TITLE = 200
_LONGEST_QUESTION = 1000
_LONGEST_PROSE = 10_000
_LONGEST_OPTION_DESCRIPTION = 500

# Returns what to pipe in for a recall at this point of the form, or else the very words to show.
Shown = Callable[[Subject], Reference | str]


def opening_words(form: Form) -> dict[str, str]:
    """Returns the journey's title, and the welcome screen as its description and greeting."""
    title = " ".join(form.source.text("title").split()) or _("Untitled form")
    if len(title) > _LONGEST_TITLE:
        form.source.lose(_("Its title is cut to %(limit)d characters.") % {"limit": _LONGEST_TITLE})
    words = {"title": shorten(title, _LONGEST_TITLE)}
    if not (welcome := form.welcome):
        return words
    wording = Wording(welcome, form, _shown_at_the_start)
    # The description is on the page before the start, which has neither links nor pipes.
    if (
        markup.has_recall(welcome.title)
        or markup.links_in(welcome.title)
        or len(welcome.title) > _LONGEST_QUESTION
    ):
        return {**words, "greeting": wording.prose(welcome.title, welcome.description)}
    return {
        **words,
        "description": markup.plain(welcome.title),
        "greeting": wording.prose(welcome.description),
    }


def _shown_at_the_start(subject: Subject) -> Reference | str:
    return "" if subject.field else subject.reference if subject.initial is None else as_text(subject.initial)


class Wording:
    def __init__(self, field: Field, form: Form, shown: Shown) -> None:
        self.field, self.form, self.shown = field, form, shown

    def item(self) -> dict[str, Any]:
        """Returns the whole item, but for its condition and a group's questions."""
        field = self.field
        words = self._passage() if field.type in ("notice", "ending") else self._question()
        words |= {name: self._scale_label(text) for name, text in field.scale_labels.items()}
        words["options"] = self._options([(choice.label, choice.value) for choice in field.choices])
        words["rows"] = self._options([(row.title, row.key) for row in field.rows])
        words["source_id"] = self._cut(" ".join((field.ref or field.id).split()), 255, _("Its ref"))
        return {"key": field.key, **field.settings, **{name: text for name, text in words.items() if text}}

    def prose(self, *texts: str) -> str:
        paragraphs = [markup.markdown(self._bounded(text), self._recall) for text in texts]
        return self._cut("\n\n".join(filter(None, paragraphs)), _LONGEST_PROSE, _("Its text"))

    def _passage(self) -> dict[str, Any]:
        text, more = self.prose(self.field.title), self.prose(self.field.description)
        if self.field.type == "ending":
            return {"text": text, "help": more, "redirect": self._redirect()}
        return {"text": text, "help": more} if text else {"text": more or "…"}

    def _question(self) -> dict[str, Any]:
        field, title = self.field, self._bounded(self.field.title)
        question = markup.line(title, self._recall, with_addresses=False)
        # A question is plain words on one line, so its help takes its links, or all of it if it is long.
        moved = title if len(question) > _LONGEST_QUESTION else "\n".join(markup.links_in(title))
        if not question and field.type != "group":
            question = "…"
            if not title:
                field.source.lose(_("It has no title, so it is asked as “…”."))
        needs_a_label = field.key != field.ref or not reads_well(field.key)
        return {
            "question": shorten(question, _LONGEST_QUESTION),
            "help": self.prose(moved, field.description),
            "label": self.form.keys.label(markup.plain(title)) if needs_a_label else "",
        }

    def _scale_label(self, text: str) -> str:
        return self._cut(
            markup.line(self._bounded(text), self._recall), LONGEST_LABEL, _("A label of its scale")
        )

    def _options(self, labels_and_values: Sequence[tuple[str, str]]) -> list[dict[str, str]]:
        options, distinct = [], Distinct()
        for written, value in labels_and_values:
            whole = markup.line(self._bounded(written), self._recall) or "…"
            option = {"value": value, "label": shorten(whole, LONGEST_LABEL)}
            if rest := whole.removeprefix(option["label"].removesuffix("…")).strip("… "):
                option["description"] = self._overflow(rest, is_piped=markup.has_recall(written))
            if (
                len(labels_and_values) <= LONG_LIST
                and (label := distinct(option["label"])) != option["label"]
            ):
                lost = _("Two of its options read the same, so one is shown as %(label)s.")
                self.field.source.lose(lost % {"label": quoted(label)})
                option["label"] = label
            options.append(option)
        return options

    def _overflow(self, rest: str, *, is_piped: bool) -> str:
        if is_piped and "{" in rest:
            self.field.source.lose(_("A recall near the end of a long option is not filled in."))
        return self._cut(f"…{rest}", _LONGEST_OPTION_DESCRIPTION, _("The rest of a long option"))

    def _redirect(self) -> str:
        address = re.sub(r"\s", "%20", markup.address(self._bounded(self.field.redirect), self._recall))
        try:
            return Ending.model_validate({"key": "any", "redirect": address}).redirect
        except ValidationError:
            lost = _("It does not redirect to %(address)s, which is not a web address with a fixed host.")
            self.field.source.lose(lost % {"address": quoted(self.field.redirect, 200)})
            return ""

    def _recall(self, kind: str, name: str) -> Reference | str:
        if subject := self.form.subject(kind, name):
            return self.shown(subject)
        lost = _("It recalls %(name)s, which has no value in the journey, so nothing is shown there.")
        self.field.source.lose(lost % {"name": quoted(f"{kind}:{name}")})
        return ""

    def _bounded(self, text: str) -> str:
        """Cuts text that is far too long, to bound the work of reading its markup."""
        if len(text) > 2 * _LONGEST_PROSE:
            self._lose_the_end(_("Its text"), _LONGEST_PROSE)
        return text[: 2 * _LONGEST_PROSE]

    def _cut(self, text: str, limit: int, what: str) -> str:
        if len(text) > limit:
            self._lose_the_end(what, limit)
        return shorten(text, limit)

    def _lose_the_end(self, what: str, limit: int) -> None:
        self.field.source.lose(
            _("%(what)s is cut to %(limit)s characters.") % {"what": what, "limit": f"{limit:,}"}
        )
