"""Sends the interviews that the inbox's filters leave, as a file."""

from collections.abc import AsyncIterator, Iterator

from django.http import Http404, StreamingHttpResponse
from django.utils import timezone
from django.utils.http import content_disposition_header
from django.utils.translation import gettext as _

from chat.agents import in_database
from chat.interview.access.activity import Action
from chat.interview.outbound.formats import FORMATS
from chat.interview.outbound.selection import Selection
from chat.interview.workspace.inbox.filters import Filters
from chat.interview.workspace.pages import Visit, journey_page


@journey_page("view_interview")
def export(visit: Visit, format: str) -> StreamingHttpResponse:
    if format not in FORMATS:
        raise Http404
    query, journey = visit.request.GET, visit.journey
    filters = Filters(query, journey)
    filters.check()
    zone = None if query.get("times") == "bare" else timezone.get_current_timezone()
    selection = Selection(journey, filters.interviews, zone, codes="codes" in query)
    what = (
        _("Some interviews, as %(format)s: %(count)s.")
        if filters.is_narrowed
        else _("All interviews, as %(format)s: %(count)s.")
    )
    visit.log(Action.EXPORTED, what % {"format": format.upper(), "count": f"{filters.interviews.count():,}"})
    suffix = FORMATS[format].suffix or format
    disposition = content_disposition_header(True, f"{journey.slug}-{timezone.localdate()}.{suffix}")
    return StreamingHttpResponse(
        one_by_one(FORMATS[format].export(selection)),
        FORMATS[format].media_type,
        headers={"Content-Disposition": disposition},
    )


async def one_by_one(chunks: Iterator[str] | Iterator[bytes]) -> AsyncIterator[str | bytes]:
    """Yields the chunks as they are made. Under ASGI, Django would read a plain iterator to its end first."""
    while (chunk := await in_database(lambda: next(chunks, None))) is not None:
        if chunk:
            yield chunk
