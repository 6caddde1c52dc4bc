"""Gives each kind of Google question its type and settings."""

from typing import Any

from django.utils.translation import gettext as _

from chat.interview.definitions.importers.plain_words import OptionLabels, for_file, one_line
from chat.interview.definitions.importers.source import Source

_FILE_KINDS = {"IMAGE": "image", "PDF": "pdf"}


def settings_of(question: Source) -> dict[str, Any]:
    for name, translate in _KINDS.items():
        if question.value(name) is not None:
            settings = translate(question.inner(name))
            question.inner(name).lose_unread()
            return settings
    question.lose(_("Journey does not know this kind of question, so it asks for text."))
    return {"type": "text"}


def choice(source: Source) -> dict[str, Any]:
    labels, options = OptionLabels(source), source.each("options")
    listed = [labels.take({"": one.text("value")}) for one in options if not one.flag("isOther")]
    is_multi = source.text("type").upper() == "CHECKBOX"
    if source.flag("shuffle"):
        source.lose(_("Its options are always in the same order, and not shuffled."))
    if any(option.value("image") for option in options):
        source.lose(_("The images of its options are on another host, and are left out."))
    if not listed:
        source.lose(_("It has no options, so it asks for text."))
        return {"type": "text"}
    return {"type": "choice", "options": listed, "multi": is_multi, "other": len(listed) < len(options)}


def _text(source: Source) -> dict[str, Any]:
    return {"type": "long_text" if source.flag("paragraph") else "text"}


def _scale(source: Source) -> dict[str, Any]:
    return {
        "type": "scale",
        "min": source.whole("low") or 0,  # Google leaves out a zero.
        "max": source.whole("high") or 5,
        "min_label": for_file({"": one_line(source.text("lowLabel"))}, 200, source),
        "max_label": for_file({"": one_line(source.text("highLabel"))}, 200, source),
    }


def _rating(source: Source) -> dict[str, Any]:
    source.value("iconType")  # Hearts and thumbs become stars.
    most = source.whole("ratingScaleLevel") or 5
    return {"type": "scale", "style": "stars" if most <= 10 else "numbers", "min": 1, "max": most}


def _date(source: Source) -> dict[str, Any]:
    has_time = source.flag("includeTime")
    if source.flag("includeYear"):
        return {"type": "datetime" if has_time else "date"}
    source.lose(_("A journey’s dates have a year, so this one is asked as text."))
    return {"type": "text"}


def _time(source: Source) -> dict[str, Any]:
    if not source.flag("duration"):
        return {"type": "time"}
    message = _("Give hours and minutes, like 1:30, or with seconds, like 1:30:15.")
    return {"type": "text", "pattern": r"\d{1,3}:[0-5]\d(:[0-5]\d)?", "message": message}


def _file(source: Source) -> dict[str, Any]:
    source.value("folderId")
    source.value("maxFileSize")  # The site has its own limit.
    kinds = [str(kind).upper() for kind in source.listed("types")]
    is_known = all(kind in _FILE_KINDS for kind in kinds)
    if not (kinds and is_known):
        source.lose(_("It takes only images, PDFs and text files."))
    if (source.whole("maxFiles") or 1) > 1:
        source.lose(_("It takes one file, and not several."))
    return {"type": "file", "accept": [_FILE_KINDS[kind] for kind in kinds] if is_known else []}


_KINDS = {
    "choiceQuestion": choice,
    "textQuestion": _text,
    "scaleQuestion": _scale,
    "ratingQuestion": _rating,
    "dateQuestion": _date,
    "timeQuestion": _time,
    "fileUploadQuestion": _file,
}
