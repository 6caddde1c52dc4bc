import hashlib
from typing import TYPE_CHECKING, Any

from django import forms
from django.conf import settings
from django.core.validators import validate_email
from django.utils.translation import gettext_lazy as _

from chat.files import Content, Unusable, read_image
from chat.interview.models import Journey, Logo

if TYPE_CHECKING:
    ModelForm = forms.ModelForm[Journey]
else:
    ModelForm = forms.ModelForm

LOGO_SIDE = 480


class SettingsForm(ModelForm):
    new_logo = forms.ImageField(label=_("Logo"), required=False, help_text=_("A PNG, JPEG or WebP image."))
    remove_logo = forms.BooleanField(label=_("Remove the logo"), required=False)

    class Meta:
        model = Journey
        fields = [
            "slug",
            "closed",
            "personal_links_only",
            "requires_sign_in",
            "listed",
            "notify",
            "retention_days",
        ]
        widgets = {"notify": forms.Textarea({"rows": 2})}

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        if "notify" in self.fields and ".dummy." in getattr(settings, "EMAIL_BACKEND", ""):
            self.fields["notify"].help_text = _("No mail is sent until JOURNEY_SMTP_URL is set.")

    def clean_slug(self) -> str:
        return str(self.cleaned_data["slug"]).lower()

    def clean_notify(self) -> str:
        addresses = Journey(notify=self.cleaned_data["notify"]).recipients
        for address in addresses:
            try:
                validate_email(address)
            except forms.ValidationError:
                raise forms.ValidationError(
                    _("“%(text)s” is not an email address."), params={"text": address}
                ) from None
        return "\n".join(addresses)

    def clean_new_logo(self) -> Content | None:
        if not (upload := self.cleaned_data["new_logo"]):
            return None
        if upload.size > 10 * 1024**2 or upload.image.format not in ("PNG", "JPEG", "WEBP", "GIF"):
            raise forms.ValidationError(_("Use a PNG, JPEG or WebP image of up to 10 MB."))
        try:
            return read_image(upload.read(), upload.image.format, side=LOGO_SIDE)
        except Unusable as problem:
            raise forms.ValidationError(str(problem)) from None

    def save_settings(self) -> None:
        """Only these fields, so that it cannot undo a draft that was saved or published meanwhile."""
        journey = self.instance
        if logo := self.cleaned_data.get("new_logo"):
            Logo.objects.update_or_create(
                journey=journey, defaults={"data": logo.data, "media_type": logo.media_type}
            )
            journey.logo_digest = hashlib.sha256(logo.data).hexdigest()[:32]
        elif self.cleaned_data.get("remove_logo"):
            Logo.objects.filter(journey=journey).delete()
            journey.logo_digest = ""
        journey.save(update_fields=[*self.fields.keys() - {"new_logo", "remove_logo"}, "logo_digest"])
