"""An XLSForm's rows as a tree of fields, each with its key, and the losses that are found in them."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from django.utils.translation import gettext as _

from chat.conversations import Refusal
from chat.interview.definitions.importers.keys import Keys, is_readable, shorten
from chat.interview.definitions.importers.losses import Loss
from chat.interview.definitions.importers.xlsform.languages import Languages
from chat.interview.definitions.importers.xlsform.markup import NAME_IN_WORDS, as_plain
from chat.interview.definitions.importers.xlsform.row_types import RowType, read_type
from chat.interview.definitions.importers.xlsform.sheets import Record, is_yes
from chat.interview.definitions.limits import MAX_ITEMS

_DEEPEST = 30  # Groups past a journey's own limit are dissolved. This bounds the recursion.


@dataclass(eq=False)
class Field:
    """A row of the survey sheet. A group's row has those inside it as its children."""

    record: Record
    type: RowType
    parent: "Field | None"
    words: str  # Its label in the main language, as plain words.
    key: str = ""
    children: list["Field"] = field(default_factory=list)
    lost: dict[str, None] = field(default_factory=dict)
    may_not_apply: bool = False  # It has lost its condition, so nobody must be made to answer it.

    @property
    def name(self) -> str:
        return self.record["name"]

    @property
    def appearance(self) -> list[str]:
        return self.record["appearance"].lower().split()

    @cached_property
    def repeats(self) -> list["Field"]:
        """The repeats around it, outermost first."""
        if self.parent is None:
            return []
        return [*self.parent.repeats, self.parent] if self.parent.is_repeat else self.parent.repeats

    @property
    def is_repeat(self) -> bool:
        return self.type.name == "repeat"

    def lose(self, what: str) -> None:
        self.lost[what] = None

    def __str__(self) -> str:
        name = self.name[:255] or _("row %(number)d") % {"number": self.record.number}
        return f"“{shorten(self.words, 60)}” ({name})" if self.words else name


class Form:
    """Holds the fields, the lists of choices and the settings. Raises `Refusal` if the groups are broken."""

    def __init__(self, sheets: dict[str, list[Record]]) -> None:
        self.settings = next(iter(sheets["settings"]), Record())
        self.has_entities = bool(sheets["entities"])
        choices = [*sheets["choices"], *sheets["external_choices"]]
        survey = [row for row in sheets["survey"] if not is_yes(row["disabled"])]
        self.languages = Languages(survey, choices, self.settings["default_language"])
        self.lists: dict[str, list[Record]] = defaultdict(list)
        for choice in choices:
            self.lists[" ".join(choice["list_name"].lower().split())].append(choice)
        self.top: list[Field] = []
        self.fields: list[Field] = []
        self._read(survey)
        self.keys = Keys()
        self._give_keys()

    def find(self, name: str, near: Field) -> Field | None:
        """Returns the one field with that name. Of several, it is the one in the same group."""
        alike = self._by_name.get(name.lower(), [])
        found = [one for one in alike if one.name == name] or alike
        found = [one for one in found if one.parent is near.parent] or found
        return found[0] if len(found) == 1 else None

    def losses(self) -> list[Loss]:
        of_fields = [Loss(str(one), what) for one in self.fields for what in one.lost]
        return [*(Loss(_("The form"), what) for what in self._own_losses()), *of_fields]

    def _own_losses(self) -> Iterator[str]:
        for name in self.languages.unknown:
            problem = _("The language “%(name)s” is not known, and got the code %(code)s. Add its own code.")
            yield problem % {"name": name, "code": self.languages.codes[name]}
        if self.settings["public_key"]:
            yield _("Answers are not encrypted with its public key.")
        if self.settings["submission_url"]:
            yield _("Answers are not sent to its submission address.")
        if self.has_entities:
            yield _("It does not create or update entities.")

    @cached_property
    def _by_name(self) -> dict[str, list[Field]]:
        by_name = defaultdict(list)
        for one in self.fields:
            by_name[one.name.lower()].append(one)
        return by_name

    def _read(self, survey: list[Record]) -> None:
        groups: list[Field] = []
        for record in survey:
            row_type = read_type(record["type"])
            if row_type.edge == "end":
                if not groups or groups[-1].type.name != row_type.name:
                    problem = _("Row %(row)d of the survey has “%(type)s”, but that is not what is open.")
                    raise Refusal(problem % {"row": record.number, "type": record["type"]})
                self._repeat_for_each_choice(groups.pop())
            elif row_type.name or (record["name"] and record["label"]):
                added = self._add(record, row_type, groups[-1] if groups else None)
                groups += [added] if row_type.edge else []
                if len(groups) > _DEEPEST:
                    raise Refusal(_("Its groups are nested more than %(depth)d deep.") % {"depth": _DEEPEST})
        if groups:
            problem = _("The group %(group)s begins in row %(row)d of the survey, and never ends.")
            raise Refusal(problem % {"group": groups[-1], "row": groups[-1].record.number})

    def _add(self, record: Record, row_type: RowType, parent: Field | None) -> Field:
        if len(self.fields) >= MAX_ITEMS:
            raise Refusal(_("The survey has more than %(limit)s rows.") % {"limit": f"{MAX_ITEMS:,}"})
        if parent and row_type.name in ("score__row", "rank__level"):  # KoboToolbox's own types.
            listed = parent.record["kobo_score_choices"] or parent.record["kobo_rank_items"]
            row_type = RowType("select_one", listed.lower())
        label = self.languages.words(record, "label").get(self.languages.main, "")
        added = Field(record, row_type, parent, as_plain(NAME_IN_WORDS.sub("…", label[:2000])))
        (parent.children if parent else self.top).append(added)
        self.fields.append(added)
        return added

    def _repeat_for_each_choice(self, group: Field) -> None:
        """Turns a KoboToolbox matrix, or a loop, into a group of its questions for each choice."""
        if group.type.name not in ("kobomatrix", "loop"):
            return
        choices = self.lists.get(group.type.list_name or group.record["kobo_matrix_list"].lower())
        if not choices or any(child.type.edge for child in group.children):
            group.lose(_("Its questions are asked once, and not for each choice."))
            return
        columns, group.children = group.children, []
        del self.fields[self.fields.index(group) + 1 :]
        for choice in choices:
            stem = f"{group.name}_{choice['name']}"
            heading = Record(group.record.number, {"label": choice.cells.get("label", {})})
            row = self._add(heading.changed(name=stem), RowType("group", edge="begin"), group)
            names = {column.name: f"{stem}_{column.name}" for column in columns}
            for column in columns:
                self._add(_for_choice(column.record, choice, names), column.type, row)

    def _give_keys(self) -> None:
        # Questions go first, since a group often has the name of one.
        for one in sorted(self.fields, key=lambda one: bool(one.type.edge)):
            one.key = self.keys.claim(one.name) if is_readable(one.name) else ""
        for one in self.fields:
            words = one.words or one.name.replace("_", " ").replace(".", " ")
            one.key = one.key or self.keys.make(words, "group" if one.type.edge else "question")


def _for_choice(record: Record, choice: Record, names: dict[str, str]) -> Record:
    def filled(text: str, language: str) -> str:
        label = choice.cells.get("label", {}).get(language) or choice["label"]
        text = text.replace("%(label)s", label[:200]).replace("%(name)s", choice["name"][:200])
        return NAME_IN_WORDS.sub(lambda found: f"${{{names.get(found[1], found[1])}}}", text)

    cells = {
        column: {language: filled(text, language) for language, text in texts.items()}
        for column, texts in record.cells.items()
    }
    return Record(record.number, cells).changed(name=names[record["name"]])
