"""Lists, adds, changes and removes a journey's rules for email."""

from typing import NamedTuple

from django.db.models import Count, F
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from chat.background import can_send_mail
from chat.interview.access.activity import Action
from chat.interview.models import MailRule, Notification
from chat.interview.outbound.mail_rules import problem_with
from chat.interview.text import whole_number
from chat.interview.workspace.mail_rule_form import MailRuleForm, PublishedQuestions
from chat.interview.workspace.pages import READS_AND_POSTS, Visit, journey_page

MAX_MAIL_RULES = 20


class ListedRule(NamedTuple):
    rule: MailRule
    condition: str  # In words.
    warnings: list[str]


@journey_page("change_journey", READS_AND_POSTS)
def edit(visit: Visit) -> HttpResponse:
    visit.require("view_interview")  # A rule hands out answers.
    request, rules, back = visit.request, visit.journey.mail_rules, f"{visit.url('settings')}#mail-rules"
    rule = MailRule(journey=visit.journey)
    if "rule" in request.GET:
        rule = get_object_or_404(rules, pk=whole_number(request.GET.get("rule", "")) or 0)
    if rule.pk and request.POST.get("do") == "delete":
        return _remove(visit, rule, back)
    form = MailRuleForm(request, rule)
    if form.is_bound and not rule.pk and rules.count() >= MAX_MAIL_RULES:
        form.add_error(
            "addresses", _("A journey can have up to %(limit)d rules.") % {"limit": MAX_MAIL_RULES}
        )
    if not form.is_valid():
        status = 422 if form.is_bound else 200
        return visit.render("mail_rule", status=status, form=form, back=back, sends_mail=can_send_mail())
    form.save()
    visit.log(Action.SHARED, _("Set a rule that emails %(addresses)s.") % _named(rule))
    return redirect(back)


def listed_rules(visit: Visit) -> list[ListedRule]:
    """Returns the journey's rules for Settings, each with what its owner should know."""
    journey = visit.journey
    rules = list(journey.mail_rules.order_by("pk").prefetch_related("recipients"))
    if not rules:
        return []
    menus = PublishedQuestions.of(visit.request, journey).rules
    unchecked = _unchecked_counts(rules) if "view_interview" in visit.abilities else {}
    times: dict[str, str] = {}
    listed = []
    for rule in rules:
        warnings = _condition_warnings(rule, unchecked.get(rule.pk, 0))
        for address in rule.addresses if rule.is_digest else ():
            if (time := times.setdefault(address, rule.digest_time)) != rule.digest_time:
                words = _("%(address)s gets one digest a day, at an earlier rule’s time: %(time)s.")
                warnings.append(words % {"address": address, "time": time})
        listed.append(ListedRule(rule, menus.in_words(rule.condition), warnings))
    return listed


def _remove(visit: Visit, rule: MailRule, back: str) -> HttpResponse:
    explanation = _("Its emails that are still waiting will not be sent.")
    if asking := visit.ask_first(_("Remove this rule?"), explanation, button=_("Remove"), back=back):
        return asking
    visit.log(Action.SHARED, _("Removed a rule that emailed %(addresses)s.") % _named(rule))
    rule.delete()
    return redirect(back)


def _named(rule: MailRule) -> dict[str, str]:
    return {"addresses": ", ".join(rule.addresses)}


def _condition_warnings(rule: MailRule, unchecked: int) -> list[str]:
    if rule.journey.published and problem_with(rule.condition, rule.journey.published):
        return [
            _(
                "This condition no longer fits the published questions. "
                "Until you change it, these addresses get every interview."
            )
        ]
    if not (rule.condition and unchecked):
        return []
    words = ngettext(
        "This condition could not be tested on %(count)d interview, which was sent anyway.",
        "This condition could not be tested on %(count)d interviews, which were sent anyway.",
        unchecked,
    )
    return [words % {"count": unchecked}]


def _unchecked_counts(rules: list[MailRule]) -> dict[int, int]:
    """Counts, by rule, the interviews that it has sent untested since it was last saved."""
    sent = Notification.objects.filter(
        is_unchecked=True, recipients__rule__in=rules, created_at__gt=F("recipients__rule__updated_at")
    )
    return dict(sent.values_list("recipients__rule").annotate(Count("interview", distinct=True)))
