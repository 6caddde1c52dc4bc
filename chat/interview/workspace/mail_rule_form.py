"""The form of a rule for email. Its condition is edited with the builder's menus."""

from functools import cache, cached_property
from typing import Any
from zoneinfo import available_timezones

from django import forms
from django.db import transaction
from django.http import HttpRequest
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from chat.interview.definitions.publishing import document_of
from chat.interview.models import Journey, MailRule, Recipient
from chat.interview.outbound.mail_rules import problem_with
from chat.interview.question_types.base.fields import Caption
from chat.interview.workspace.builder.controls.base import FormContext
from chat.interview.workspace.builder.controls.logic import RuleList
from chat.interview.workspace.builder.draft import Draft
from chat.interview.workspace.builder.names import Names
from chat.interview.workspace.builder.rules import Rules
from chat.interview.workspace.settings_form import MAX_RECIPIENTS, check_addresses

MAX_ADDRESS_LENGTH = 254


@cache
def _time_zones() -> list[tuple[str, str]]:
    return [(name, name.replace("_", " ")) for name in sorted(available_timezones())]


class PublishedQuestions(FormContext):
    """Offers a condition every question that is published, since it is tested when all are answered."""

    @classmethod
    def of(cls, request: HttpRequest, journey: Journey) -> "PublishedQuestions":
        return cls(request, Draft(document_of(journey.published) if journey.published else {}), None)

    @cached_property
    def rules(self) -> Rules:
        return Rules(Names(self.draft, ()))


class MailRuleForm(forms.Form):
    addresses = forms.CharField(
        label=_("Email the answers to"),
        help_text=_("One address on each line."),
        widget=forms.Textarea({"rows": 2}),
        max_length=MAX_RECIPIENTS * (MAX_ADDRESS_LENGTH + 2),
    )
    timing = forms.ChoiceField(
        label=_("How often"),
        choices=[("each", _("An email for each interview, at once")), ("digest", _("One digest a day"))],
    )
    hour = forms.TypedChoiceField(
        label=_("The digest’s hour"), coerce=int, choices=[(hour, f"{hour:02}:00") for hour in range(24)]
    )
    time_zone = forms.ChoiceField(label=_("Time zone"), choices=_time_zones)

    def __init__(self, request: HttpRequest, rule: MailRule) -> None:
        data = request.POST if request.method == "POST" else None
        initial = {
            "addresses": "\n".join(rule.addresses),
            "timing": "digest" if rule.is_digest else "each",
            "hour": rule.hour,
            "time_zone": rule.time_zone if rule.is_digest else timezone.get_current_timezone_name(),
        }
        self.rule, context = rule, PublishedQuestions.of(request, rule.journey)
        self.condition = control = RuleList(context, "condition", Caption(_("Send when")))
        control.state = control.shown(rule.condition) if data is None else control.posted()
        self.condition_text: str = control.stored(control.state) or ""
        if context.action in ("text condition", "menus condition"):
            control.state = control.shown(self.condition_text)
        if data is not None and context.action != "save":
            # Only the menus are being changed, so the other fields are shown again and not yet checked.
            initial |= {name: context.text(name) for name in initial if name in data}
            data = None
        super().__init__(data, initial=initial, label_suffix="")

    def clean_addresses(self) -> list[str]:
        addresses = list(dict.fromkeys(Journey(notify=self.cleaned_data["addresses"].lower()).recipients))
        if not 1 <= len(addresses) <= MAX_RECIPIENTS:
            raise forms.ValidationError(_("Give from 1 to %(limit)d addresses.") % {"limit": MAX_RECIPIENTS})
        if max(map(len, addresses)) > MAX_ADDRESS_LENGTH:
            problem = _("An address can have up to %(limit)d characters.")
            raise forms.ValidationError(problem % {"limit": MAX_ADDRESS_LENGTH})
        check_addresses(addresses)
        return addresses

    def clean(self) -> dict[str, Any] | None:
        if problem := self._problem_with_condition():
            self.condition.mistakes = [problem]
            raise forms.ValidationError(problem)
        return self.cleaned_data

    @transaction.atomic
    def save(self) -> None:
        """Keeps the recipients that stay, and with them the mail that waits for them."""
        rule, data = self.rule, self.cleaned_data
        rule.condition, rule.is_digest = self.condition_text, data["timing"] == "digest"
        rule.hour, rule.time_zone = data["hour"], data["time_zone"]
        rule.save()
        rule.recipients.exclude(address__in=data["addresses"]).delete()
        recipients = [Recipient(rule=rule, address=address) for address in data["addresses"]]
        Recipient.objects.bulk_create(recipients, ignore_conflicts=True)

    def _problem_with_condition(self) -> str:
        control, version = self.condition, self.rule.journey.published
        if not self.condition_text:
            return ""
        if version is None:
            return str(_("Publish the journey before giving a rule a condition."))
        problem = problem_with(self.condition_text, version)
        if control.is_text:
            return control.context.names.show(problem)
        if not self._menus_were_complete():
            return str(_("Choose a test and a value for each condition, and save again."))
        # The checker's own words have keys in them.
        return problem and str(_("A condition names a question or a value that the journey does not have."))

    def _menus_were_complete(self) -> bool:
        """Returns whether each row is as the user left it. Without scripts, a new question resets its row."""
        text = self.condition.context.text
        return all(
            text(f"condition-{number}-was") == rule.subject
            and (not rule.takes_a_value or text(f"condition-{number}-value").strip())
            for number, (rule, _subject) in enumerate(self.condition.rows)
        )
