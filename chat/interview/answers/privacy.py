"""Says which of an interview's answers may go to a model or into an email."""

from datetime import datetime
from functools import lru_cache

from chat.interview.answers.answer_sheet import Derived, sheet_of
from chat.interview.answers.rows import Row
from chat.interview.definitions.publishing import spec_of
from chat.interview.models import Interview, Version


def private_names(version: Version) -> frozenset[str]:
    """Returns the names of what is private in that version, or in the latest one that has it."""
    outline, journey = spec_of(version).outline, version.journey
    if journey.published_id in (None, version.pk) or journey.published is None:
        return outline.private
    published = journey.published
    later = spec_of(published).outline.private - outline.private
    if version.number and published.number and published.number > version.number + 1:
        later |= _private_when_deleted(version, published, published.created_at) - outline.private
    return outline.with_dependents(outline.private | later) if later else outline.private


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
    has_become_private = private_names(interview.version) != spec_of(interview.version).outline.private
    return row.follows if has_become_private else row


@lru_cache(256)
def _private_when_deleted(version: Version, published: Version, _created_at: datetime) -> frozenset[str]:
    """Returns the names that the published version has dropped, and that were private until then.

    Cached, since versions never change. The time tells one from its namesake in a restored database.
    """
    gone = spec_of(version).outline.by_name.keys() - spec_of(published).outline.by_name.keys()
    between = version.journey.versions.filter(number__gt=version.number, number__lt=published.number)
    private: set[str] = set()
    for one in between.order_by("-number") if gone else ():
        outline = spec_of(one).outline
        private |= gone & outline.private
        if not (gone := gone - outline.by_name.keys()):
            break
    return frozenset(private)
