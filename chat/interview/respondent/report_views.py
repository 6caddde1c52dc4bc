from typing import Any
from uuid import UUID

from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render
from django.utils.http import content_disposition_header
from django.utils.text import slugify
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from chat.conversations import NotFound, Visitor, snapshot
from chat.interview.answers.answer_sheet import interview_of, sheet_of
from chat.interview.reports.building import Reports
from chat.interview.reports.download import as_markdown
from chat.interview.respondent import commands
from chat.views import intent, shows_refusals, visitor_of


@intent
def build(visitor: Visitor, conversation_id: UUID, form: QueryDict) -> None:
    commands.build_report(visitor, conversation_id)


@require_safe
@never_cache
@shows_refusals
def printable(request: HttpRequest, conversation_id: UUID) -> HttpResponse:
    """Shows the report with the answers that it rests on, or the answers alone, for printing."""
    with snapshot(conversation_id) as conversation:
        visitor_of(request).check_reads(conversation)
        interview = interview_of(conversation)
        context: dict[str, Any] = {
            "interview": interview,
            "sheet": sheet_of(interview),
            "reports": Reports(interview),
        }
        return render(
            request, "interview/respondent/printable.html", {"conversation": conversation, **context}
        )


@require_safe
@never_cache
@shows_refusals
def download(request: HttpRequest, conversation_id: UUID) -> HttpResponse:
    with snapshot(conversation_id) as conversation:
        visitor_of(request).check_reads(conversation)
        interview = interview_of(conversation)
        reports, spec = Reports(interview), sheet_of(interview).spec.report
        if reports.finished is None or spec is None:
            raise NotFound(_("There is no report to download yet."))
        text = as_markdown(spec.title, reports.finished, is_stale=reports.is_stale)
    disposition = content_disposition_header(True, f"{slugify(spec.title) or 'report'}.md") or ""
    return HttpResponse(text, "text/markdown; charset=utf-8", headers={"Content-Disposition": disposition})
