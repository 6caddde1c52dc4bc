"""The period that an amount is for, as in "a month" or "yearly"."""

from django.utils.translation import gettext as _

from .text import Glossary, fold

_PERIODS = Glossary(
    {
        "hour": "hour|hourly|hr|/h|p/h",
        "day": "day|daily|/d",
        "week": "week|weekly|wk|pw|/w",
        "fortnight": "fortnight|fortnightly|biweekly|weeks",
        "month": "month|monthly|mo|mth|pm|pcm|/m",
        "quarter": "quarter|quarterly|months",
        "year": "year|yearly|annual|annually|annum|yr|pa|p.a.|/y",
    }
)


def named_in(text: str) -> set[str]:
    return {period for period, _match in _PERIODS.find(fold(text))}


def in_words(period: str) -> str:
    names = {"hour": _("an hour"), "day": _("a day"), "week": _("a week"), "month": _("a month")}
    return {**names, "year": _("a year")}.get(period, "")
