"""Reads a survey's pages, panels and matrices into a tree of elements, in the order of asking."""

import re
from dataclasses import replace
from typing import Any

from django.utils.translation import gettext as _

from chat.interview.definitions.importers.surveyjs import choices, ordering, syntax, triggers
from chat.interview.definitions.importers.surveyjs.questions import READERS
from chat.interview.definitions.importers.surveyjs.source import Source, rough_words
from chat.interview.definitions.importers.surveyjs.survey import Element, Scope, Survey
from chat.interview.definitions.importers.surveyjs.widgets import Widgets
from chat.interview.definitions.importers.surveyjs.words import has_link
from chat.interview.expressions.values import TEXT, Kind, Type
from chat.interview.question_types.base.options import LONG_LIST
from chat.interview.question_types.group import MAX_ENTRIES

_CONTENTS = ("elements", "questions")


def read_survey(document: dict[str, Any]) -> Survey:
    survey = Survey(Source(document, _("The survey"), {}))
    reader, source = _Reader(survey, Widgets(document)), survey.source
    pages = source.objects("pages") or [source.part({"elements": source.get(*_CONTENTS)})]
    survey.pages = [reader.panel(page, survey.scope) for page in pages]
    for value in source.objects("calculatedValues"):
        element = survey.element(value, survey.scope, "computed", value.text("name"))
        element.formula, element.item["export"] = (
            value.text("expression") or "null",
            value.flag("includeIntoResult"),
        )
        survey.scope.add(value.text("name"), element)
        survey.values.append(element)
    triggers.read_values_and_visibility(survey)
    ordering.put_in_order(survey)
    return survey


class _Reader:
    def __init__(self, survey: Survey, widgets: Widgets) -> None:
        self.survey, self.widgets = survey, widgets
        self.containers = {
            "panel": self.panel,
            "flowpanel": self.panel,
            "paneldynamic": self._dynamic_panel,
            "matrixdynamic": self._dynamic_matrix,
            "matrixdropdown": self._dropdown_matrix,
            "matrix": self._matrix,
            "multipletext": self._multiple_text,
        }

    def panel(self, source: Source, scope: Scope) -> Element:
        group = self._start(source, scope, "group", has_value=False)
        group.children = self._all(source.objects(*_CONTENTS), scope)
        if source.flag("isRequired"):
            self._needs_an_answer(group)
        return group

    def _all(self, sources: list[Source], scope: Scope) -> list[Element]:
        return [element for source in sources for element in self._read(source, scope)]

    def _read(self, source: Source, scope: Scope) -> list[Element]:
        kind = source.text("type").lower() or ("panel" if source.get(*_CONTENTS) else "text")
        if kind not in (*self.containers, *READERS, "html", "image", "expression", "empty"):
            self.widgets.stand_in(source)
            kind = source.text("type")
        if kind in self.containers:
            return [self.containers[kind](source, scope)]
        if kind in ("html", "image", "empty"):
            return [self._notice(source, scope)]
        if formula := _formula(source, kind):
            return self._computed(source, scope, formula)
        question = self._start(source, scope, "text")
        READERS[kind](question, self.survey)
        return [question, *self._comment(question)]

    def _start(self, source: Source, scope: Scope, type: str, *, has_value: bool = True) -> Element:
        name = source.text("name")
        element = self.survey.element(source, scope, type, source.text("path") or name)
        element.key_words = source.text("path").replace(".", " ")
        element.shown_if = [test for setting in ("visibleIf", "enableIf") if (test := source.text(setting))]
        is_hidden = not source.flag("visible", default=True) and not source.text("visibleIf")
        if is_hidden or (has_value and source.flag("readOnly") and not source.text("enableIf")):
            element.shown_if = ["false"]
        if has_value:
            scope.add(source.text("valueName") or name, element)
        if type not in ("notice", "computed"):
            title = source.get("title", "label") or (name if has_value else None)
            element.say(
                "help",
                title if has_link(title) else None,
                source.get("description"),
                style="markdown",
                limit=10_000,
            )
            element.say("question", source.get("rowTitle"), title)
        return element

    def _notice(self, source: Source, scope: Scope) -> Element:
        notice = self._start(source, scope, "notice")
        notice.item |= choices.image_from(source)
        words = source.get("html", "altText") or (source.text("name") if "image" in notice.item else None)
        extra = source.get("description") if source.get("heading") else None
        notice.say("text", source.get("heading"), words, extra, style="markdown", limit=10_000)
        return notice

    def _computed(self, source: Source, scope: Scope, formula: str) -> list[Element]:
        """Returns a computed value, with a notice that shows it unless it is invisible.

        SurveyJS works a value out even where it does not show it.
        """
        value = self._start(source, scope, "computed")
        value.formula, conditions, value.shown_if = formula, value.shown_if, []
        if not source.flag("visible", default=True) and not source.text("visibleIf"):
            return [value]
        notice = self.survey.element(source, scope, "notice")
        notice.key_words = f"{source.text('name')} shown"
        notice.shown_if = [test for test in conditions if test != "false"]
        name = ".".join(filter(None, [scope.prefix, source.text("valueName", "name")]))
        notice.say(
            "text",
            source.get("title") or source.text("name"),
            f"**{{{name}}}**",
            style="markdown",
            limit=10_000,
        )
        return [value, notice]

    def _comment(self, question: Element) -> list[Element]:
        source = question.source
        if not source.flag("showCommentArea", "hasComment"):
            return []
        name = f"{source.text('valueName', 'name')}-Comment"
        data = {"name": name, "title": source.get("commentText") or "Please leave a comment"}
        comment = self._start(source.part(data), question.scope, "long_text")
        comment.type, comment.shown_if = TEXT, list(question.shown_if)
        return [comment]

    def _multiple_text(self, source: Source, scope: Scope) -> Element:
        group = self._start(source, scope, "group")
        group.inner = Scope("", scope, scope.repeat)
        items = source.objects("items")
        for item in items:
            item.data["type"] = "text"
        group.children = self._all(items, group.inner)
        if source.flag("isRequired"):
            self._needs_an_answer(group)
        return group

    def _dynamic_panel(self, source: Source, scope: Scope) -> Element:
        repeat = self._repeat(source, scope, "Panel", source.whole("panelCount"))
        assert repeat.inner
        repeat.children = self._all(source.objects("templateElements", "questions"), repeat.inner)
        if source.get("templateDescription"):
            data = {"html": source.get("templateDescription")}
            repeat.children.insert(0, self._notice(source.part(data), repeat.inner))
        return repeat

    def _dynamic_matrix(self, source: Source, scope: Scope) -> Element:
        repeat = self._repeat(source, scope, "Row", source.whole("rowCount", default=2))
        assert repeat.inner
        repeat.children = self._all([*self._columns(source), *source.objects("detailElements")], repeat.inner)
        return repeat

    def _repeat(self, source: Source, scope: Scope, noun: str, at_first: int) -> Element:
        repeat = self._start(source, scope, "group")
        repeat.inner, repeat.type = Scope(noun.lower(), scope, repeat), Type(Kind.RECORD, is_list=True)
        fewest = max(source.whole(f"min{noun}Count"), int(source.flag("isRequired")))
        most = source.whole(f"max{noun}Count") or MAX_ENTRIES
        if not source.flag(f"allowRemove{noun}", f"allowRemove{noun}s", default=True):
            fewest = max(fewest, min(at_first, most))
        if not source.flag(f"allowAdd{noun}", f"allowAdd{noun}s", default=True):
            most = max(at_first, fewest, 1)
        if most > MAX_ENTRIES:
            source.lose(_("It can have up to %(limit)d entries.") % {"limit": MAX_ENTRIES})
        most = min(max(most, fewest, 1), MAX_ENTRIES)
        repeat.item["repeat"] = {"min": min(fewest, most), "max": most}
        repeat.say("another", source.get(f"add{noun}Text", "panelAddText"))
        if len(scope.names[source.text("valueName", "name").lower()]) > 1:
            source.lose(_("It has entries of its own, and does not share those of another question."))
        return repeat

    def _columns(self, matrix: Source) -> list[Source]:
        columns = matrix.objects("columns")
        for column in columns:
            kind = column.text("cellType").lower().replace("default", "")
            column.data["type"] = kind or matrix.text("cellType") or "dropdown"
            if column.text("type").lower() in ("dropdown", "radiogroup", "checkbox", "tagbox"):
                fallback = [] if column.get("choicesByUrl", "choicesMax") else [1, 2, 3, 4, 5]
                column.data["choices"] = column.get("choices") or matrix.get("choices") or fallback
        return columns

    def _dropdown_matrix(self, source: Source, scope: Scope) -> Element:
        group = self._start(source, scope, "group")
        group.inner = Scope("", scope, scope.repeat)
        for row in choices.listed_in(source, "rows"):
            name = str(choices.value_of(row))
            cells = [*self._columns(source), *source.objects("detailElements")]
            line = self._start(
                source.part({"name": name, "visibleIf": _row_condition(source, row)}), group.inner, "group"
            )
            line.wordings, line.key_words = [], f"{source.text('name')} {name}"
            line.inner = Scope("row", scope, scope.repeat)
            for cell in cells:
                path = f"{source.text('name')}.{name}.{cell.text('name')}"
                cell.data |= {"path": path, "rowtitle": choices.words_of(row)}
            line.children = self._all(cells, line.inner)
            group.children.append(line)
        if source.flag("isRequired"):
            self._needs_an_answer(group)
        return group

    def _matrix(self, source: Source, scope: Scope) -> Element:
        rows, columns = choices.listed_in(source, "rows"), choices.listed_in(source, "columns")
        is_multi = source.text("cellType").lower() == "checkbox"
        needs_all = source.flag("eachRowRequired", "isAllRowRequired")
        is_uneven = source.get("cells") or any(_row_condition(source, row) for row in rows)
        if is_uneven or not (0 < len(rows) <= LONG_LIST and 0 < len(columns) <= LONG_LIST):
            return self._rows_as_choices(source, scope, rows, is_multi, needs_all)
        matrix = self._start(source, scope, "matrix")
        choices.add_options(matrix, columns, self.survey, multi=is_multi)
        matrix.item |= {"rows": [], "multi": is_multi}
        for place, row in enumerate(rows, 1):
            name = str(choices.value_of(row))
            # An expression can name only a row whose value is one word.
            value = name if re.fullmatch(r"[A-Za-z0-9_-]{1,64}", name) else _one_word(name, place)
            value = (
                f"{value[:56]}_{place}" if value.lower() in map(str.lower, matrix.rows.values()) else value
            )
            matrix.rows[name.lower()] = value
            matrix.item["rows"].append(option := {"value": value, "label": value})
            matrix.say("label", choices.words_of(row), limit=200, on=option)
        matrix.type = replace(Type(Kind.RECORD), parts=dict.fromkeys(matrix.rows.values(), matrix.type))
        if source.flag("isRequired") and not needs_all and len(rows) > 1:
            source.lose(_("Every row is required, where one was enough."))
        source.data["isrequired"] = needs_all or source.flag("isRequired")
        return matrix

    def _rows_as_choices(
        self, source: Source, scope: Scope, rows: list[Source], is_multi: bool, needs_all: bool
    ) -> Element:
        group = self._start(source, scope, "group")
        group.inner = Scope("", scope, scope.repeat)
        cells = source.get("cells") if isinstance(source.get("cells"), dict) else {}
        for row in rows:
            name, columns = str(choices.value_of(row)), choices.listed_in(source, "columns")
            for column in columns:
                for texts in (cells.get("default"), cells.get(name)):
                    if isinstance(texts, dict) and (words := texts.get(str(choices.value_of(column)))):
                        column.data["suffix"] = words
            data = {
                "type": "checkbox" if is_multi else "radiogroup",
                "name": name,
                "title": choices.words_of(row),
            }
            data |= {"path": f"{source.text('name')}.{name}", "choices": [column.data for column in columns]}
            data |= {"isRequired": needs_all, "visibleIf": _row_condition(source, row)}
            group.children += self._read(source.part(data), group.inner)
        if source.flag("isRequired"):
            self._needs_an_answer(group)
        return group

    def _needs_an_answer(self, group: Element) -> None:
        """Makes a required group's only question required, or else reports the loss.

        SurveyJS wants at least one answer in such a group, which a journey cannot say.
        """
        inside = [one for one in group.tree() if one.item["type"] not in ("group", "notice", "computed")]
        if len(inside) == 1:
            inside[0].source.data["isrequired"] = True
        elif not any(one.source.flag("isRequired") for one in inside):
            group.source.lose(_("It needed at least one answer, and now each can be skipped."))


def _formula(source: Source, kind: str) -> str:
    """Returns the expression of a value that the person cannot change."""
    if kind == "expression":
        return source.text("expression") or "null"
    is_hidden = not source.flag("visible", default=True) and not source.text("visibleIf")
    if not (is_hidden or (source.flag("readOnly") and not source.text("enableIf"))):
        return ""
    default = source.get("defaultValue")
    formula = source.text("defaultValueExpression") or ("" if default is None else syntax.written(default))
    if value := source.text("setValueExpression"):
        return f"iif({source.text('setValueIf') or 'true'}, {value}, {formula or 'null'})"
    return formula


def _row_condition(matrix: Source, row: Source) -> str:
    value = syntax.written(row.get("value"))
    shared = re.sub(r"(?i)\{item\}", lambda _found: value, matrix.text("rowsVisibleIf"))
    return " and ".join(f"({test})" for test in (shared, row.text("visibleIf"), row.text("enableIf")) if test)


def _one_word(name: str, place: int) -> str:
    return "_".join(re.findall(r"[A-Za-z0-9]+", rough_words(name)))[:56] or f"row_{place}"
