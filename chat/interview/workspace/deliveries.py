"""The log of a journey's webhooks, with its emails that have not gone."""

from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _

from chat.interview.access.activity import Action
from chat.interview.models import Delivery, Journey
from chat.interview.outbound.alert_mail import send_alert_again, unsent_alerts
from chat.interview.outbound.digests import send_digest_again, unsent_digests
from chat.interview.outbound.mail import send_again, unsent
from chat.interview.outbound.webhooks import replay
from chat.interview.text import whole_number
from chat.interview.workspace.pages import READS_AND_POSTS, Visit, journey_page

_MOST_AT_ONCE = 500  # Each takes a transaction, while the request waits.


@journey_page("view_delivery", READS_AND_POSTS)
def log(visit: Visit) -> HttpResponse:
    request, journey = visit.request, visit.journey
    deliveries = Delivery.objects.filter(webhook__journey=journey)
    if request.method == "POST":
        visit.require("change_delivery")
        _send_again(request, journey)
        visit.log(Action.EXPORTED, _("Sent webhook events or emails again."))
        return visit.go_to("deliveries")
    if "failed" in request.GET:
        deliveries = deliveries.exclude(status=Delivery.Status.DELIVERED)
    listed = deliveries.select_related("webhook").prefetch_related("attempts").order_by("-pk")
    page = Paginator(listed, 25).get_page(request.GET.get("page"))
    emails = Paginator(unsent(journey).order_by("-pk"), 25).page(1)
    digests = Paginator(unsent_digests(journey).order_by("-pk"), 25).page(1)
    alerts = Paginator(unsent_alerts(journey).order_by("-pk"), 25).page(1)
    if page and "view_interview" in visit.abilities:
        visit.log_once(Action.VIEWED, _("The delivery log."))
    return visit.render("deliveries", page=page, emails=emails, digests=digests, alert_emails=alerts)


def _send_again(request: HttpRequest, journey: Journey) -> None:
    deliveries = Delivery.objects.filter(webhook__journey=journey).order_by("pk")
    wanted = request.POST.get("replay", "")
    ids: QuerySet[Any, int]
    send: Callable[[int], None]
    if wanted == "emails":
        ids, send = unsent(journey).order_by("pk").values_list("pk", flat=True), send_again
    elif wanted == "alerts":
        ids, send = unsent_alerts(journey).order_by("pk").values_list("pk", flat=True), send_alert_again
    elif wanted == "digests":
        ids, send = unsent_digests(journey).order_by("pk").values_list("pk", flat=True), send_digest_again
    elif wanted == "failed":
        failed = deliveries.filter(status=Delivery.Status.FAILED, webhook__active=True)
        ids, send = failed.values_list("pk", flat=True), replay
    else:
        replay(get_object_or_404(deliveries, pk=whole_number(wanted) or 0).pk)
        messages.success(request, _("It is being sent again."))
        return
    total = ids.count()
    for pk in ids[:_MOST_AT_ONCE]:
        send(pk)
    counts = {"count": min(total, _MOST_AT_ONCE), "total": total}
    messages.success(request, _("Being sent again: %(count)d of %(total)d.") % counts)
