from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _

from chat.interview.models import Delivery, Journey
from chat.interview.outbound.webhooks import replay
from chat.interview.text import whole_number
from chat.interview.workspace.pages import go_to, render_page, require


def log(request: HttpRequest, journey: Journey) -> HttpResponse:
    deliveries = Delivery.objects.filter(webhook__journey=journey)
    if request.method == "POST":
        require(request, "change_delivery")
        replay(get_object_or_404(deliveries, pk=whole_number(request.POST.get("replay", "")) or 0).pk)
        messages.success(request, _("It is being sent again."))
        return go_to("deliveries", journey)
    if "failed" in request.GET:
        deliveries = deliveries.exclude(status=Delivery.Status.DELIVERED)
    listed = deliveries.select_related("webhook").prefetch_related("attempts").order_by("-pk")
    page = Paginator(listed, 25).get_page(request.GET.get("page"))
    return render_page(request, "deliveries", journey, _("Webhook log"), page=page)
