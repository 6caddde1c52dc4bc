"""What the pages of themes and of summaries share: progress, the estimate, and the buttons that steer it."""

from typing import Any

from django.http import HttpResponse
from django.utils.translation import gettext as _

from chat.conversations import Refusal
from chat.interview.access.activity import Action
from chat.interview.analysis import backlog, control
from chat.interview.analysis.estimates import estimate
from chat.interview.models import Analysis
from chat.interview.workspace.pages import Visit


def status_of(visit: Visit, analysis: Analysis) -> dict[str, Any]:
    """Returns the context of `findings/status.html`."""
    model, progress = control.model_of(visit.journey), backlog.progress_of(analysis)
    is_working = bool(model and analysis.is_on and progress.left)
    may_steer = "change_interview" in visit.abilities
    context: dict[str, Any] = {
        "analysis": analysis,
        "model": model,
        "progress": progress,
        "is_working": is_working,
    }
    if model and may_steer and not is_working:
        context["estimate"] = estimate(analysis, backlog.left_to_read(analysis), model)
    return {**context, "may_steer": may_steer}


def steer(visit: Visit, analysis: Analysis, subject: str) -> HttpResponse | None:
    """Does what one of the status panel's buttons asks. Returns a page if that must be confirmed first."""
    match visit.request.POST.get("do"):
        case "start" | "start_new" as button:
            control.start(analysis, only_new=button == "start_new" and not analysis.question)
            what = _("Had the AI work on %(subject)s.")
        case "pause":
            control.pause(analysis)
            what = _("Paused %(subject)s.")
        case "again":
            if "sure" not in visit.request.POST:
                return _ask_before_starting_again(visit, analysis)
            control.start_again(analysis)
            what = _("Had %(subject)s made afresh.")
        case "delete":
            question = _("Delete %(subject)s?") % {"subject": subject}
            explanation = _("The AI stops, and all that it made here is deleted. People’s answers stay.")
            if asking := visit.ask_first(question, explanation, button=_("Delete"), back=visit.request.path):
                return asking
            control.turn_off(analysis)
            what = _("Deleted %(subject)s.")
        case _:
            raise Refusal(_("Choose what to do."))
    visit.log(Action.CHANGED, what % {"subject": subject})
    return None


def _ask_before_starting_again(visit: Visit, analysis: Analysis) -> HttpResponse:
    model = control.model_of(visit.journey)
    everyone = backlog.covered(Analysis(journey=visit.journey, question=analysis.question))
    return visit.render(
        "findings/again", analysis=analysis, estimate=model and estimate(analysis, everyone, model)
    )
