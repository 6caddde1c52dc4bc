"""The form of a journey's settings, which take effect at once."""

import hashlib
from collections.abc import Collection
from typing import TYPE_CHECKING, Any

from django import forms
from django.core.validators import validate_email
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from chat.background import can_send_mail
from chat.files import Content
from chat.interview.definitions.publishing import RESERVED_SLUG, document_of, publish, working_copy
from chat.interview.definitions.validation import check
from chat.interview.invitations.inviting import follow_opening
from chat.interview.models import Journey, Logo
from chat.interview.respondent.theme import OWN_COLOUR
from chat.interview.workspace.images import read_upload

if TYPE_CHECKING:
    ModelForm = forms.ModelForm[Journey]
else:
    ModelForm = forms.ModelForm

LOGO_SIDE = 480
MAX_RECIPIENTS = 50
_MOMENT = forms.DateTimeInput({"type": "datetime-local"}, format="%Y-%m-%dT%H:%M")


class SettingsForm(ModelForm):
    new_logo = forms.FileField(label=_("Logo"), required=False, help_text=_("A PNG, JPEG or WebP image."))
    remove_logo = forms.BooleanField(label=_("Remove the logo"), required=False)
    name = forms.CharField(label=_("Your name or business"), required=False, max_length=100)
    accent = forms.RegexField("^#[0-9a-fA-F]{6}$", label=_("Colour"), required=False, widget=forms.ColorInput)

    class Meta:
        model = Journey
        fields = [
            *("closed", "opens_at", "closes_at", "max_responses"),
            *("mails_links", "mails_copies"),
            *("personal_links_only", "requires_sign_in", "listed", "slug", "notify", "retention_days"),
        ]
        widgets = {"notify": forms.Textarea({"rows": 2}), "opens_at": _MOMENT, "closes_at": _MOMENT}
        labels = {
            "closed": _("Close it now"),
            "opens_at": _("Opens"),
            "closes_at": _("Closes"),
            "max_responses": _("Most responses"),
            "personal_links_only": _("Only people with a personal link"),
            "requires_sign_in": _("Only people who are signed in"),
            "listed": _("Show it on this site’s home page"),
            "mails_links": _("Offer to email people a link to finish later"),
            "mails_copies": _("Offer to email people a copy of their answers"),
            "slug": _("The end of its link"),
            "notify": _("Email the answers to"),
            "retention_days": _("Erase interviews after this many days"),
        }
        help_texts = {
            "closed": _("Nobody new can start. Those who have started can finish."),
            "max_responses": _("When this many have finished, nobody else can. Leave it empty for no limit."),
            "slug": _("Changing it breaks the links that you have shared."),
            "notify": _("One address on each line. Each gets the answers of every completed interview."),
            "retention_days": _("Counted from an interview’s last activity. Leave it empty to keep them."),
        }
        error_messages = {"slug": {"unique": _("That link is not available. Try another.")}}

    def __init__(self, data: Any, files: Any, *, journey: Journey, abilities: Collection[str]) -> None:
        document = working_copy(journey)
        branding = {"name": document.get("name", ""), "accent": document.get("accent") or OWN_COLOUR}
        copy = Journey.objects.defer("draft").get(pk=journey.pk)  # A form writes even invalid values to it.
        super().__init__(data, files, instance=copy, initial=branding, label_suffix="")
        # The first would hand out answers, and the second would erase them.
        needs = {"notify": "view_interview", "retention_days": "delete_interview"}
        for name, field in self.fields.items():
            field.show_hidden_initial = name not in ("new_logo", "remove_logo")
            field.disabled = not {"change_journey", needs.get(name, "change_journey")} <= {*abilities}
        for name in ("opens_at", "closes_at"):
            self.fields[name].help_text = _("In %(zone)s time.") % {
                "zone": timezone.get_current_timezone_name()
            }
        if not can_send_mail():
            self.fields["mails_copies"].help_text = self.fields["notify"].help_text = _(
                "This site sends no mail until its host sets JOURNEY_SMTP_URL."
            )

    def clean_slug(self) -> str:
        slug = str(self.cleaned_data["slug"]).lower()
        if slug == RESERVED_SLUG and "slug" in self.changed_data:
            raise forms.ValidationError(_("That link is not available. Try another."))
        return slug

    def clean_opens_at(self) -> Any:
        return _within_reason(self.cleaned_data["opens_at"])

    def clean_notify(self) -> str:
        addresses = Journey(notify=self.cleaned_data["notify"]).recipients
        if len(addresses) > MAX_RECIPIENTS and "notify" in self.changed_data:
            raise forms.ValidationError(_("Give up to %(limit)d addresses.") % {"limit": MAX_RECIPIENTS})
        check_addresses(addresses)
        return "\n".join(addresses)

    def clean_closes_at(self) -> Any:
        opens, closes = self.cleaned_data.get("opens_at"), _within_reason(self.cleaned_data["closes_at"])
        if opens and closes and closes <= opens:
            raise forms.ValidationError(_("It must close after it opens."))
        return closes

    def clean_new_logo(self) -> Content | None:
        upload = self.cleaned_data["new_logo"]
        return read_upload(upload, side=LOGO_SIDE) if upload else None

    @transaction.atomic
    def save_settings(self) -> None:
        """Saves only what its user changed, so that it undoes nothing that a colleague did meanwhile."""
        journey, changed = self.instance, {*self.changed_data}
        if logo := self.cleaned_data.get("new_logo"):
            Logo.objects.update_or_create(
                journey=journey, defaults={"data": logo.data, "media_type": logo.media_type}
            )
            journey.logo_digest = hashlib.sha256(logo.data).hexdigest()[:32]
        elif self.cleaned_data.get("remove_logo"):
            Logo.objects.filter(journey=journey).delete()
            journey.logo_digest = ""
        logo_fields = ["logo_digest"] if changed & {"new_logo", "remove_logo"} else []
        journey.save(update_fields=[*changed.intersection(self.Meta.fields), *logo_fields])
        journey.refresh_from_db(fields=["slug"])
        if "opens_at" in changed:
            follow_opening(journey)
        if branding := {name: self.cleaned_data[name] for name in changed & {"name", "accent"}}:
            _rebrand(journey.pk, branding)


def check_addresses(addresses: list[str]) -> None:
    for address in addresses:
        try:
            validate_email(address)
        except forms.ValidationError:
            problem = _("“%(text)s” is not an email address.")
            raise forms.ValidationError(problem, params={"text": address}) from None


def _within_reason(moment: Any) -> Any:
    """Refuses a year that Python could not read back from Postgres in every zone."""
    if moment and not 2000 <= moment.year <= 2999:
        raise forms.ValidationError(_("Give a year from 2000 to 2999, or leave it empty."))
    return moment


def _rebrand(journey_id: int, branding: dict[str, str]) -> None:
    """Changes both the draft and what is published, which gets a version with no other change."""
    journey = Journey.objects.select_for_update(no_key=True).get(pk=journey_id)
    if journey.draft is not None:
        journey.draft, journey.draft_revision = journey.draft | branding, journey.draft_revision + 1
        journey.save(update_fields=["draft", "draft_revision"])
    if journey.published:
        publish(check(document_of(journey.published) | branding))
