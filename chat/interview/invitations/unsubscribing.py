"""Stops a person's invitations and reminders: from the mail's link, or in one click as in RFC 8058."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods

from chat.conversations import NotFound
from chat.interview.definitions.publishing import worded_version
from chat.interview.languages import in_best_language, languages_wanted
from chat.interview.models import InvitedAddress, Invitee
from chat.views import shows_refusals


@csrf_exempt  # A mail provider posts it with no cookie. The token is the proof.
@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
@shows_refusals
def unsubscribe(request: HttpRequest, token: str) -> HttpResponse:
    address = InvitedAddress.objects.filter(token=token).select_related("journey__published").first()
    if address is None or (version := address.journey.published) is None:
        raise NotFound(_("This link has expired or was withdrawn. Please ask for a new one."))
    if request.method == "POST":
        address.has_opted_out = True
        address.save(update_fields=["has_opted_out"])
    own = Invitee.objects.filter(address=address).values_list("language", flat=True)
    with in_best_language(version.all_languages, *own, *languages_wanted(request)):
        context = {"version": worded_version(version), "has_opted_out": address.has_opted_out}
        return render(request, "interview/respondent/unsubscribe.html", context)
