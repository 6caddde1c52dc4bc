"""Writes a field's choices as options."""

from collections import Counter
from collections.abc import Collection
from typing import Any

from django.utils.translation import gettext as _

from chat.interview.definitions.importers.keys import shorten
from chat.interview.definitions.importers.xlsform.choices import name_of
from chat.interview.definitions.importers.xlsform.form import Field
from chat.interview.definitions.importers.xlsform.sheets import MEDIA_COLUMNS
from chat.interview.definitions.importers.xlsform.wording import Wording, Words, cut_to
from chat.interview.expressions.piping import escape_braces
from chat.interview.question_types.base.options import LONG_LIST
from chat.interview.reading.text import comparable

_LONGEST_LABEL, _LONGEST_DESCRIPTION = 200, 500


def options_of(field: Field, wording: Wording, filtered_by: Collection[str]) -> list[dict[str, Any]]:
    """Returns the options, each with the data that the field's filter reads."""
    lists = wording.logic.lists
    choices = lists.choices(field)
    whole = {
        value: wording.plain(field, "label", choice) or wording.same(escape_braces(value))
        for value, choice in choices.items()
    }
    labels = {value: cut_to(words, _LONGEST_LABEL) for value, words in whole.items()}
    if len(labels) <= LONG_LIST:
        _tell_apart(labels, wording.languages.main)
    options = []
    for value, choice in choices.items():
        option: dict[str, Any] = {"value": value, "label": wording.for_file(field, labels[value], 200)}
        if any(len(text) > _LONGEST_LABEL for text in whole[value].values()):
            option["description"] = wording.for_file(field, whole[value], _LONGEST_DESCRIPTION)
        data = {lists.data_name(column): choice[column] for column in choice.cells if column != "label"}
        if data := {name: text for name, text in data.items() if name in filtered_by}:
            option["data"] = data
        if value != name_of(choice):
            field.lose(_("Some of its choices share a name, so the later ones have their row added to it."))
        if any(choice[column] for column in MEDIA_COLUMNS):
            field.lose(_("Its choices’ images, sounds or videos are not in the workbook."))
        options.append(option)
    return options


def _tell_apart(labels: dict[str, Words], main: str) -> None:
    """Adds the value to each label that another option has too, in the same language."""
    for code in dict.fromkeys([main, *(code for words in labels.values() for code in words)]):
        shown = {value: words.get(code, words[main]) for value, words in labels.items()}
        counts = Counter(map(comparable, shown.values()))
        for value, text in shown.items():
            if counts[comparable(text)] > 1:
                labels[value][code] = f"{shorten(text, 130)} ({escape_braces(value[-60:])})"
