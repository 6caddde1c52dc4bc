"""Lists who was invited and how far each has come, and gives their links as a spreadsheet."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count, Q
from django.http import HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404
from django.utils.http import content_disposition_header
from django.utils.translation import gettext as _

from chat.background import can_send_mail
from chat.interview.access.activity import Action
from chat.interview.invitations import inviting
from chat.interview.models import Invitee
from chat.interview.text import storable, whole_number
from chat.interview.workspace.exporting import one_by_one
from chat.interview.workspace.pages import READS_AND_POSTS, Visit, journey_page


@journey_page("view_personallink", READS_AND_POSTS)
def show(visit: Visit) -> HttpResponse:
    if visit.is_post:
        return _withdraw(visit) if "withdraw" in visit.request.POST else _act_on_all(visit)
    query, everyone = visit.request.GET, inviting.invitees_of(visit.journey)
    counts = dict(everyone.order_by().values_list("status").annotate(count=Count("pk")))
    words, status = storable(query.get("q", "")).strip()[:200], query.get("status", "")
    shown = everyone.filter(Q(email__icontains=words) | Q(name__icontains=words)) if words else everyone
    shown = shown.filter(status=status) if status in Invitee.Status.values else shown
    page = Paginator(shown.select_related("link"), 50).get_page(query.get("page"))
    return visit.render(
        "inviting/invitees",
        page=page,
        rows=[(one, Invitee.Status(one.status).label) for one in page],
        total=sum(counts.values()),
        counts=[(one.value, one.label, counts[one]) for one in Invitee.Status if one in counts],
        failed=counts.get(Invitee.Status.FAILED),
        not_mailed=counts.get(Invitee.Status.NOT_MAILED),
        has_mail_to_come=everyone.filter(due_at__isnull=False).exists(),
        can_mail=can_send_mail(),
    )


@journey_page("add_personallink")
def download(visit: Visit) -> StreamingHttpResponse:
    visit.require("view_interview")  # A link opens its person's answers.
    visit.log(Action.EXPORTED, _("The links of those who were invited."))
    disposition = content_disposition_header(True, f"{visit.journey.slug}-links.csv")
    return StreamingHttpResponse(
        one_by_one(inviting.links_as_csv(inviting.invitees_of(visit.journey))),
        "text/csv; charset=utf-8",
        headers={"Content-Disposition": disposition},
    )


def _act_on_all(visit: Visit) -> HttpResponse:
    visit.require("add_personallink")
    everyone, back = inviting.invitees_of(visit.journey), visit.url("invitees")
    if "stop" in visit.request.POST:
        explanation = _(
            "No invitation that is waiting goes out, and nobody is reminded. The links go on working."
        )
        if asking := visit.ask_first(_("Stop all mail?"), explanation, button=_("Stop it"), back=back):
            return asking
        inviting.stop_mail(visit.journey)
        done = _("Stopped the invitations and reminders.")
    else:
        inviting.check_can_invite(visit.journey)
        status = Invitee.Status.NOT_MAILED if "mail" in visit.request.POST else Invitee.Status.FAILED
        question, explanation = (
            _("Mail their invitations now?"),
            _("You may have sent them their links yourself."),
        )
        if status is Invitee.Status.NOT_MAILED and (
            asking := visit.ask_first(question, explanation, button=_("Mail them"), back=back)
        ):
            return asking
        done = _("Queued invitations again: %(count)s.") % {
            "count": f"{inviting.send_again(everyone, status):,}"
        }
    visit.log(Action.CHANGED, done)
    messages.success(visit.request, done)
    return visit.go_to("invitees")


def _withdraw(visit: Visit) -> HttpResponse:
    visit.require("delete_personallink")
    pk = whole_number(visit.request.POST.get("withdraw", "")) or 0
    invitee = get_object_or_404(inviting.invitees_of(visit.journey), pk=pk)
    question = _("Withdraw the invitation to %(email)s?") % {"email": invitee.email}
    explanation = _("Their link stops working, and they get no reminder. Any answers are kept.")
    if asking := visit.ask_first(question, explanation, button=_("Withdraw"), back=visit.url("invitees")):
        return asking
    inviting.withdraw(invitee)
    visit.log(Action.CHANGED, _("Withdrew an invitation."))
    return visit.go_to("invitees")
