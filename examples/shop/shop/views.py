from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from chat.interview import journeys
from shop.models import Order

QUESTIONS = [
    {"key": "name", "question": "What is your shop called?"},
    {"key": "boxes", "type": "number", "question": "How many boxes a month?", "min": 1, "whole": True},
    {"key": "opens_on", "type": "date", "question": "When do you open?", "required": False},
]


def home(request: HttpRequest) -> HttpResponse:
    if request.method == "POST":
        return redirect("order", Order.objects.create(user_id=request.user.pk).pk)
    return render(request, "shop/page.html")


def order(request: HttpRequest, pk: str) -> HttpResponse:
    theirs = Order.objects.filter(user=None) | Order.objects.filter(user=request.user.pk)
    return render(request, "shop/page.html", {"order": get_object_or_404(theirs, pk=pk)})


@require_POST
def apply(request: HttpRequest) -> HttpResponse:
    journeys.publish({"slug": "stockist", "title": "Stock our tea", "questions": QUESTIONS})
    return redirect(journeys.start("stockist", request.user, {"boxes": 10}).link())
