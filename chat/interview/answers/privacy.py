"""Says which of an interview's answers may go to a model or into an email."""

from chat.interview.answers.answer_sheet import Derived, sheet_of
from chat.interview.answers.rows import Row
from chat.interview.definitions.publishing import spec_of
from chat.interview.models import Interview, Version


def private_names(version: Version) -> frozenset[str]:
    """Returns the names of what is private in that version, or in any that was published after it."""
    journey = version.journey
    return private_as_of(version, None if journey.published_id == version.pk else journey.published)


def private_as_of(version: Version, published: Version | None) -> frozenset[str]:
    """Returns the version's private names as they stood when that one was the published one."""
    outline, last_private = spec_of(version).outline, published.last_private if published else {}
    later = {name for name, version_id in last_private.items() if version_id > version.pk} - outline.private
    return outline.with_dependents(outline.private | later) if later else outline.private


def has_become_private(version: Version) -> bool:
    """Returns whether something that a model could read in that version has been made private since."""
    return private_names(version) != spec_of(version).outline.private


def shareable_rows(interview: Interview) -> list[Row]:
    """Returns the settled rows that are not private."""
    private = private_names(interview.version)
    return [row for row in sheet_of(interview).settled if (row.follows or row).place.name not in private]


def shareable_values(interview: Interview) -> list[Derived]:
    """Returns the hidden values, and the computed ones that owe nothing to a private answer."""
    sheet, private = sheet_of(interview), private_names(interview.version)
    places = ((value, sheet.spec.outline.at(value.path)) for value in sheet.all_derived())
    return [value for value, place in places if place is None or place.name not in private]


def shareable_words(interview: Interview) -> list[tuple[str, str]]:
    """Returns each question with its answer, and then each computed and hidden value with its label."""
    values = [(value.label, value.shown) for value in shareable_values(interview)]
    return shareable_answers(interview) + values


def shareable_answers(interview: Interview) -> list[tuple[str, str]]:
    """Returns each question, as it was asked, with its answer."""
    return [
        (": ".join([*row.entry_names, named_after(row, interview).worded.question]), row.shown)
        for row in shareable_rows(interview)
    ]


def named_after(row: Row, interview: Interview) -> Row:
    """Returns the row, or the one that it follows if a model's wording may echo what is now private."""
    if row.follows is None or row.is_asked_by_server:
        return row
    return row.follows if has_become_private(interview.version) else row
