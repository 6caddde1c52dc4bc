"""Whether a report can be built, and the request to build one."""

from dataclasses import dataclass
from functools import cached_property

from django.utils.translation import gettext as _
from procrastinate.contrib.django import app

from chat.conversations import Conflict, TooMany
from chat.interview.answers.answer_sheet import sheet_of
from chat.interview.interviewer.availability import model_for
from chat.interview.models import Interview, Report

TASK = "interview.write_report"
GUEST_REBUILDS = 2
GUEST_FAILURES = 5  # A failure uses up no rebuild, but it can cost tokens.


@dataclass
class Reports:
    interview: Interview

    @cached_property
    def all(self) -> list[Report]:
        """The interview's reports, newest first."""
        return list(self.interview.reports.order_by("-pk"))

    @property
    def latest(self) -> Report | None:
        return self.all[0] if self.all else None

    @property
    def finished(self) -> Report | None:
        return next((report for report in self.all if report.status == Report.Status.DONE), None)

    @property
    def is_writing(self) -> bool:
        return self.latest is not None and self.latest.status == Report.Status.WRITING

    @property
    def has_failed(self) -> bool:
        return self.latest is not None and self.latest.status == Report.Status.FAILED

    @property
    def shown(self) -> Report | None:
        """The report to show. A rebuild that fails leaves the earlier one in place."""
        return self.latest if self.is_writing else self.finished

    @property
    def is_stale(self) -> bool:
        return self.finished is not None and self.finished.revision != self.interview.revision

    @property
    def is_wanted(self) -> bool:
        return not self.is_writing and (self.finished is None or self.is_stale)

    @property
    def has_model(self) -> bool:
        return model_for(self.interview.version) is not None

    @property
    def is_at_limit(self) -> bool:
        statuses = [report.status for report in self.all if not report.is_capped]
        return self.interview.conversation.user_id is None and (
            statuses.count(Report.Status.DONE) > GUEST_REBUILDS
            or statuses.count(Report.Status.FAILED) >= GUEST_FAILURES
        )


def request_report(interview: Interview) -> None:
    """Enqueues the writing of a report, unless one is fresh or on its way.

    Call it with the conversation's row locked.
    """
    reports = Reports(interview)
    if not interview.version.report:
        raise Conflict(_("This interview has no report."))
    if interview.status != Interview.Status.COMPLETED or not sheet_of(interview).is_complete:
        raise Conflict(_("Answer the remaining questions and confirm them first."))
    if not reports.has_model:
        raise Conflict(_("A report needs an AI model, and this site has none."))
    if not reports.is_wanted:
        return
    if reports.is_at_limit:
        raise TooMany(_("This report cannot be built again."))
    report = interview.reports.create(revision=interview.revision)
    app.configure_task(TASK).defer(conversation=str(interview.pk), report=report.pk)
