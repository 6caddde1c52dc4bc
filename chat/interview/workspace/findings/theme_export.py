"""Sends a question's themes as CSV: their counts, or every quote."""

from collections.abc import Iterator

from django.http import StreamingHttpResponse
from django.utils import timezone
from django.utils.http import content_disposition_header
from django.utils.translation import gettext as _

from chat.interview.access.activity import Action
from chat.interview.outbound.exports import as_csv
from chat.interview.outbound.formats import FORMATS
from chat.interview.workspace.exporting import one_by_one
from chat.interview.workspace.findings.theme_counts import CountedTheme, ThemeCounts
from chat.interview.workspace.findings.themes import counts_under, find_question
from chat.interview.workspace.inbox.filters import Filters
from chat.interview.workspace.pages import Visit, journey_page

_QUOTES_A_CHUNK = 1000


@journey_page("view_interview")
def export(visit: Visit, name: str) -> StreamingHttpResponse:
    question, analysis = find_question(visit, name)
    filters = Filters(visit.request.GET, visit.journey)
    filters.check()
    counts, has_quotes = counts_under(filters, analysis), "quotes" in visit.request.GET
    themes, inbox = counts.by_analysis()[analysis.pk], visit.request.build_absolute_uri(visit.url("inbox"))
    visit.log(Action.EXPORTED, _("The themes of “%(name)s”.") % {"name": question.label})
    filename = (
        f"{visit.journey.slug}-{name}-{'quotes' if has_quotes else 'themes'}-{timezone.localdate()}.csv"
    )
    return StreamingHttpResponse(
        one_by_one(_quotes(counts, themes, inbox) if has_quotes else _counts(themes)),
        FORMATS["csv"].media_type,
        headers={"Content-Disposition": content_disposition_header(True, filename)},
    )


def _counts(themes: list[CountedTheme]) -> Iterator[str]:
    yield "\ufeff" + as_csv([["ai_theme", "description", "people", "out_of", "percent"]])
    yield as_csv(
        [one.label.name, one.label.description, str(one.count), str(one.of), f"{one.percent:.1f}"]
        for one in themes
    )


def _quotes(counts: ThemeCounts, themes: list[CountedTheme], inbox: str) -> Iterator[str]:
    yield "\ufeff" + as_csv([["ai_theme", "quote", "interview", "link"]])
    for theme in themes:
        rest = rows = counts.quotes_for(theme.label).values_list("pk", "quote", "finding__interview")
        while chunk := list(rest[:_QUOTES_A_CHUNK]):
            yield as_csv([theme.label.name, quote, str(pk), f"{inbox}{pk}/"] for _id, quote, pk in chunk)
            rest = rows.filter(pk__lt=chunk[-1][0])
