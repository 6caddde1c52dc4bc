"""Translates a Google Form's items one by one: questions, grids, headings, text and media."""

import re
from copy import deepcopy
from decimal import Decimal
from typing import Any

from django.utils.translation import gettext as _

from chat.interview.definitions.importers.google_forms.grading import points_for
from chat.interview.definitions.importers.google_forms.questions import choice, settings_of
from chat.interview.definitions.importers.google_forms.sections import GoTo
from chat.interview.definitions.importers.keys import Keys, is_readable, reads_well
from chat.interview.definitions.importers.plain_words import (
    OptionLabels,
    as_markdown,
    for_file,
    title_and_help,
)
from chat.interview.definitions.importers.source import Source
from chat.interview.definitions.importers.trees import call
from chat.interview.expressions.syntax import Literal, Node, Reference, write
from chat.interview.question_types.base.options import LONG_LIST

Item = dict[str, Any]

_GOOGLES_OWN_ID = re.compile(r"[0-9a-f]{8}|(?=(.*\d){3})[0-9a-z]{8}")


class Items:
    def __init__(self) -> None:
        self.sources: dict[str, Source] = {}  # By key.
        self._keys = Keys()
        self._points: list[Node] = []

    def email(self, settings: Source) -> list[Item]:
        """Returns the question that Google adds to a form which collects addresses."""
        kind = settings.text("emailCollectionType")
        if kind == "VERIFIED":
            settings.lose(_("The email address is asked for, and not taken from a Google account."))
        if kind not in ("VERIFIED", "RESPONDER_INPUT"):
            return []
        return [{"key": self._keys.claim("email"), "type": "email", "question": _("Email")}]

    def translate(self, source: Source) -> tuple[list[Item], list[GoTo]]:
        holders = [source.inner(name) for name in ("questionItem", "questionGroupItem", "imageItem")]
        if any(holder.value("image") is not None for holder in holders):
            source.lose(_("Its image is on another host, and is left out."))
        if source.value("questionItem") is not None:
            question = source.inner("questionItem").inner("question")
            item = self._question(question, source.text("title"), settings_of(question), source)
            return [item], _rules(item, question.inner("choiceQuestion"))
        if source.inner("questionGroupItem").listed("questions"):
            return [self._grid(source)], []
        return self._passage(source), []

    def total(self, form: Source) -> list[Item]:
        if not self._points:
            return []
        key = self._keys.make("score", "score")
        self.sources[key] = form
        return [{"key": key, "type": "computed", "value": write(call("sum", *self._points))}]

    def _start(self, source: Source, identifier: str, title: str, fallback: str) -> Item:
        is_chosen = is_readable(identifier) and not _GOOGLES_OWN_ID.fullmatch(identifier)
        key = (is_chosen and self._keys.claim(identifier)) or self._keys.make(title, fallback)
        self.sources[key] = source
        return {"key": key, "source_id": identifier[:255]}

    def _asked(self, source: Source, identifier: str, title: str, description: str) -> Item:
        title = title or _("Untitled question")
        item = self._start(source, identifier, title, "question")
        if item["key"] != identifier or not reads_well(identifier):
            item["label"] = self._keys.label(" ".join(title.split()))
        return item | title_and_help("question", {"": title}, {"": as_markdown(description)}, source)

    def _question(self, question: Source, title: str, settings: Item, whole: Source | None = None) -> Item:
        identifier = question.text("questionId") or (whole.text("itemId") if whole else "")
        item = self._asked(question, identifier, title, whole.text("description") if whole else "")
        item |= {**settings, "required": question.flag("required")}
        if points := points_for(item, question.inner("grading")):
            self._points.append(points)
        question.lose_unread(ignored={"rowQuestion"})
        return item

    def _grid(self, source: Source) -> Item:
        group = source.inner("questionGroupItem")
        rows, columns = group.each("questions"), choice(group.inner("grid").inner("columns"))
        titles = [row.inner("rowQuestion").text("title") for row in rows]
        item = self._asked(source, source.text("itemId"), source.text("title"), source.text("description"))
        if group.inner("grid").flag("shuffleQuestions"):
            source.lose(_("Its rows are always in the same order, and not shuffled."))
        required = {row.flag("required") for row in rows}
        fits = len(rows) <= LONG_LIST and 0 < len(columns.get("options", ())) <= LONG_LIST
        if not fits or len(required) > 1 or any(row.value("grading") for row in rows):
            pairs = zip(rows, titles, strict=True)
            return item | {
                "type": "group",
                "questions": [self._question(row, title, deepcopy(columns)) for row, title in pairs],
            }
        labels = OptionLabels(source)
        return item | {
            "type": "matrix",
            "required": required.pop(),
            "multi": columns["multi"],
            "options": columns["options"],
            "rows": [
                labels.take({"": title}) | {"data": {"source_id": row.text("questionId")}}
                for row, title in zip(rows, titles, strict=True)
            ],
        }

    def _passage(self, source: Source) -> list[Item]:
        """Returns a heading for a page break or a bare title, and otherwise a notice."""
        title, video = source.text("title"), source.inner("videoItem")
        paragraphs = [source.text("description"), video.text("caption")]
        if video.data:
            paragraphs.append(video.inner("video").text("youtubeUri"))
            source.lose(_("Its video is given as a link."))
        source.value("textItem")
        source.lose_unread(ignored={"itemId", "pageBreakItem"})
        text = "\n\n".join(as_markdown(paragraph) for paragraph in paragraphs if paragraph)
        if not (title or text):
            return []
        item = self._start(source, source.text("itemId"), title or text, "section")
        if title and source.value("pageBreakItem") is not None:
            return [item | {"type": "section"} | title_and_help("text", {"": title}, {"": text}, source)]
        heading = f"**{as_markdown(' '.join(title.split()))}**\n\n" if title else ""
        return [item | {"type": "notice", "text": for_file({"": heading + text}, 10_000, source)}]


def _rules(item: Item, source: Source) -> list[GoTo]:
    answer, listed = Reference((item["key"],)), iter(item.get("options", ()))
    rules = []
    for option in source.each("options"):
        if option.flag("isOther"):
            picked = call(">", call("length", call("other", answer)), Literal(Decimal(0)))
        else:
            picked = call("=", answer, Literal(next(listed)["label"]))
        if option.text("goToAction") or option.text("goToSectionId"):
            rules.append(GoTo(option, picked))
    if rules and (item["type"] != "choice" or item["multi"]):
        source.lose(_("Its go-to rules are left out, since only a single choice can have them."))
        return []
    return rules
