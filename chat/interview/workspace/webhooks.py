"""Adds, tests, switches and removes a journey's webhooks."""

import json
from datetime import timedelta

from asgiref.sync import async_to_sync
from django import forms
from django.contrib import messages
from django.db import connection
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils import timezone
from django.utils.translation import gettext as _

from chat.conversations import TooMany, tally
from chat.interview.access.activity import Action
from chat.interview.models import Webhook
from chat.interview.models.webhooks import new_message_id
from chat.interview.outbound.slack import trial_message
from chat.interview.outbound.webhooks import send
from chat.interview.text import whole_number
from chat.interview.workspace.pages import POSTS, Visit, journey_page
from chat.interview.workspace.settings import render_settings

MAX_WEBHOOKS = 10
MAX_TESTS_A_MINUTE = 10
_SLACKS_OWN = "https://hooks.slack.com/services/"  # Takes no other format.


@journey_page("view_journey", POSTS)
def change(visit: Visit) -> HttpResponse:
    data = visit.request.POST
    action = data.get("do", "add")
    visit.require({"add": "add_webhook", "remove": "delete_webhook"}.get(action, "change_webhook"))
    webhook = Webhook(journey=visit.journey)
    if data.get("format") == Webhook.Format.SLACK or data.get("url", "").strip().startswith(_SLACKS_OWN):
        webhook.format = Webhook.Format.SLACK
    if action != "add":
        webhook = get_object_or_404(visit.journey.webhooks, pk=whole_number(data.get("webhook", "")) or 0)
    back = f"{visit.url('settings')}#webhooks"
    if action == "test":
        _test(visit, webhook)
        return visit.go_to("settings")
    if action == "remove":
        explanation = _("Its signing secret and its delivery log go with it.")
        if asking := visit.ask_first(_("Remove this webhook?"), explanation, button=_("Remove"), back=back):
            return asking
        webhook.delete()
    elif problem := _save(webhook, data.get("url", "").strip(), is_on=action == "add" or "active" in data):
        return render_settings(visit, status=422, webhook_problem=problem, failed_webhook=webhook)
    what = _("Removed a webhook to %(host)s.") if action == "remove" else _("Set a webhook to %(host)s.")
    visit.log(Action.SHARED, what % {"host": webhook.host})
    return redirect(back)


def _save(webhook: Webhook, url: str, *, is_on: bool) -> str:
    """Returns what is wrong, if it cannot be saved. One that is saved as on gets a fresh start."""
    if webhook.is_slack and not url:
        url = webhook.url  # The page never shows it, so an empty box keeps it.
    webhook.url, webhook.active = url, is_on
    if not webhook.pk and webhook.journey.webhooks.count() >= MAX_WEBHOOKS:
        return _("A journey can have up to %(limit)d webhooks.") % {"limit": MAX_WEBHOOKS}
    try:
        forms.CharField().clean(url)
        webhook.clean_fields()
    except forms.ValidationError:
        return _("Write an address like https://example.org/hook, of up to 500 characters.")
    if is_on:
        webhook.why_off, webhook.paused_until = "", None
    webhook.save()
    return ""


def _test(visit: Visit, webhook: Webhook) -> None:
    if tally(f"webhook test {visit.user.pk}", timedelta(minutes=1)) > MAX_TESTS_A_MINUTE:
        raise TooMany(_("That is a lot of tests. Please wait a minute."))
    event = {"type": "webhook.test", "timestamp": timezone.now().isoformat()}
    payload = json.dumps({**event, "data": {"journey": visit.journey.slug}})
    if webhook.is_slack:
        payload = trial_message(visit.journey)
    connection.close()  # Back to the pool, for as long as the receiver takes.
    outcome = async_to_sync(send)(webhook, new_message_id(), payload)
    if outcome.problem:
        why = " ".join(
            filter(None, [f"{outcome.status_code}." if outcome.status_code else "", outcome.problem])
        )
        messages.error(visit.request, _("The test failed. %(why)s") % {"why": why})
    else:
        messages.success(
            visit.request, _("The test was accepted, with status %(code)s.") % {"code": outcome.status_code}
        )
