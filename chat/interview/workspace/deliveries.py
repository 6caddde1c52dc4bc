"""The log of a journey's webhooks, with its emails that have not gone."""

from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _

from chat.interview.models import Delivery, Journey
from chat.interview.outbound.mail import send_again, unsent
from chat.interview.outbound.webhooks import replay
from chat.interview.text import whole_number
from chat.interview.workspace.pages import go_to, render_page, require

_MOST_AT_ONCE = 500  # Each takes a transaction, while the request waits.


def log(request: HttpRequest, journey: Journey) -> HttpResponse:
    deliveries = Delivery.objects.filter(webhook__journey=journey)
    if request.method == "POST":
        require(request, "change_delivery")
        _send_again(request, journey)
        return go_to("deliveries", journey)
    if "failed" in request.GET:
        deliveries = deliveries.exclude(status=Delivery.Status.DELIVERED)
    listed = deliveries.select_related("webhook").prefetch_related("attempts").order_by("-pk")
    page = Paginator(listed, 25).get_page(request.GET.get("page"))
    emails = Paginator(unsent(journey).order_by("-pk"), 25).page(1)
    return render_page(request, "deliveries", journey, _("Delivery log"), page=page, emails=emails)


def _send_again(request: HttpRequest, journey: Journey) -> None:
    deliveries = Delivery.objects.filter(webhook__journey=journey).order_by("pk")
    wanted = request.POST.get("replay", "")
    ids: QuerySet[Any, int]
    send: Callable[[int], None]
    if wanted == "emails":
        ids, send = unsent(journey).order_by("pk").values_list("pk", flat=True), send_again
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
