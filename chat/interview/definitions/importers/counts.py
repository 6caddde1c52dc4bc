"""Refuses a form that has too many of something, before any of it is translated."""

from django.utils.translation import gettext as _

from chat.conversations import Refusal
from chat.interview.definitions.limits import MAX_ITEMS, MAX_OPTIONS_IN_ALL, MAX_QUESTIONS


def refuse_if_too_many(*, items: int = 0, questions: int = 0, options: int = 0) -> None:
    for count, limit, words in [
        (items, MAX_ITEMS, _("It has %(count)s items of all types, and the limit is %(limit)s.")),
        (questions, MAX_QUESTIONS, _("It has %(count)s questions, and the limit is %(limit)s.")),
        (options, MAX_OPTIONS_IN_ALL, _("It has %(count)s options in all, and the limit is %(limit)s.")),
    ]:
        if count > limit:
            raise Refusal(words % {"count": f"{count:,}", "limit": f"{limit:,}"})
