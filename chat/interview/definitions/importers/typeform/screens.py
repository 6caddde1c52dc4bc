"""Reads the welcome screen, the thank-you screens and the form's settings."""

from django.utils.translation import gettext as _

from chat.interview.definitions.importers.source import Source
from chat.interview.definitions.importers.typeform.fields import Field, lose_the_rest, read_words

DEFAULT_ENDING = "default_tys"  # Typeform's advertisement for itself, which it adds to every form.

_COSMETIC_SETTINGS = {
    *("progress_bar", "show_progress_bar", "show_typeform_branding", "show_time_to_complete"),
    *("show_number_of_submissions", "show_question_number", "show_key_hint_on_choices"),
    *("show_cookie_consent", "hide_navigation", "hide_required_indicator", "free_form_navigation"),
    *("autosave_progress", "meta", "is_trial", "pro_subdomain_enabled"),
    # These are on by default, and do nothing without translations or integrations.
    *("auto_translate", "partial_responses_to_all_integrations"),
}


def read_welcome(form: Source) -> Field | None:
    screens = [read_words(form, data, _("The welcome screen")) for data in form.listed("welcome_screens")]
    for screen in screens[1:]:
        screen.source.lose(_("It is left out, as a journey has one welcome."))
    for screen in screens[:1]:
        screen.source.value("type")
        lose_the_rest(screen)
    return screens[0] if screens else None


def read_endings(form: Source) -> list[Field]:
    """Returns the thank-you screens. Typeform's own is always among them, and mostly has no settings."""
    redirect = form.inner("settings").text("redirect_after_submit_url")
    endings = [
        read_words(form, data, _("Ending %(number)d") % {"number": number})
        for number, data in enumerate(form.listed("thankyou_screens"), 1)
    ]
    if not any(ending.ref == DEFAULT_ENDING for ending in endings):
        endings.append(Field(form, DEFAULT_ENDING, "", "", ""))
    for ending in endings:
        if ending.ref == DEFAULT_ENDING:
            ending.title, ending.description, ending.redirect = "", "", redirect
        else:
            ending.redirect = _redirect_of(ending) or redirect
            lose_the_rest(ending)
        ending.settings = {"type": "ending"} if ending.ref != DEFAULT_ENDING or redirect else {}
    return endings


def lose_settings(form: Source) -> None:
    """Reports as a loss each of the form's settings that a journey lacks.

    Call it once the rest has been read.
    """
    settings = form.inner("settings")
    if not settings.flag("is_public", default=True):
        form.lose(_("It is closed to new responses, and the journey is open once it is published."))
    settings.lose_unread({"language", *_COSMETIC_SETTINGS})
    form.lose_unread(
        {
            *("id", "type", "title", "language", "logic", "theme", "workspace", "_links", "self"),
            *("cui_settings", "created_at", "last_updated_at", "published_at", "version"),
        }
    )


def _redirect_of(ending: Field) -> str:
    properties = ending.properties
    address, mode = properties.text("redirect_url"), properties.text("button_mode")
    if ending.source.text("type") == "url_redirect":
        ending.title = ""  # Only its author sees it.
        return address
    return address if mode in ("redirect", "") and properties.flag("show_button", default=True) else ""
