"""A plain Django form, which saves a row and renders the next page, beside Journey's own pages."""

from django import forms
from django.conf import settings
from django.db import models
from django.http import HttpResponse, JsonResponse
from django.template import engines
from django.urls import path

from journey import urls

PAGE = engines["django"].from_string(
    """<!doctype html><title>Colours</title><h1>Thank you for {{ saved.colour }}</h1>
    <form method="post">{% csrf_token %}{{ form }}<button>Next</button></form>"""
)


class Response(models.Model):  # noqa: DJ008
    colour = models.TextField(choices=[(name, name) for name in ("Red", "Green", "Blue")])

    class Meta:
        app_label, db_table, managed = "chat", "plain_response", False


ResponseForm = forms.modelform_factory(Response, fields=["colour"], widgets={"colour": forms.RadioSelect})


def plain_form(request):
    return HttpResponse(
        PAGE.render({"saved": ResponseForm(request.POST).save(), "form": ResponseForm()}, request)
    )


def queries(request):
    """Returns those since the last request for them."""
    since, settings.QUERIES[:] = settings.QUERIES[:], []
    return JsonResponse(since, safe=False)


urlpatterns = [path("plain/", plain_form), path("queries/", queries), *urls.urlpatterns]
