"""The earliest and latest of a date, which may be "today"."""

from datetime import date
from typing import Annotated

from django.utils import timezone
from django.utils.translation import gettext as _
from pydantic import AfterValidator

from chat.interview.question_types.base.fields import AnyCase


def _is_a_day(text: str) -> str:
    try:
        return text if text == "today" else date.fromisoformat(text).isoformat()
    except ValueError:
        raise ValueError(_("Write a date like 2027-03-04, or “today”.")) from None


DayLimit = Annotated[str, AnyCase, AfterValidator(_is_a_day)]


def day_of(limit: str | None) -> str | None:
    return timezone.localdate().isoformat() if limit == "today" else limit
