"""The words of an invitation and of a reminder."""

import re

from django.urls import reverse
from django.utils import translation
from django.utils.translation import gettext as _

from chat.interview.definitions.publishing import worded_version
from chat.interview.languages import active_language, in_best_language
from chat.interview.models import Invitee
from chat.interview.respondent.mail.letters import Letter

_NAME = re.compile(r"(,? ?)\{name\}", re.IGNORECASE)


def link_for(invitee: Invitee) -> str:
    mailing = invitee.mailing
    path = reverse("interview:personal", args=[mailing.journey.slug, invitee.secret])
    return mailing.current_site + path + (f"?lang={invitee.language}" if invitee.language else "")


def in_language_for(invitee: Invitee) -> translation.override:
    version = invitee.mailing.journey.published
    return in_best_language(version.all_languages if version else [], invitee.language)


def letter_for(invitee: Invitee) -> Letter:
    """Returns the invitation, or after that a reminder, in the active language."""
    mailing = invitee.mailing
    assert mailing.journey.published
    version, words = worded_version(mailing.journey.published), mailing.words.get(active_language(), {})
    has_a_greeting = bool(_NAME.search(words.get("message", "")[:40]))
    words = {field: _with_name(text, invitee.name) for field, text in words.items()}
    subject = words.get("subject") or version.title
    own = words.get("message") or "\n\n".join(
        [_("Please answer a few questions: “%(title)s”.") % {"title": version.title}, version.description]
    )
    paragraphs = [_("Hello %(name)s,") % {"name": invitee.name} if invitee.name else _("Hello,")]
    own_paragraphs = list(filter(None, map(str.strip, own.split("\n\n"))))
    if has_a_greeting and own_paragraphs:
        paragraphs = [own_paragraphs.pop(0)]
    if invitee.mails_sent:
        subject = _("Reminder: %(subject)s") % {"subject": subject}
        paragraphs.append(
            _("This is a reminder, in case you have not had time yet. Any answers that you gave are saved.")
        )
    return Letter(
        version,
        mailing.current_site,
        subject,
        [*paragraphs, *own_paragraphs],
        button=_("Answer the questions"),
        link=link_for(invitee),
        small_print=_("This link is just for you. Please do not pass it on."),
        unsubscribe=mailing.current_site + reverse("interview:unsubscribe", args=[invitee.address.token]),
    )


def _with_name(text: str, name: str) -> str:
    """Fills in `{name}`. With no name, the comma and the space before it go too."""
    return _NAME.sub(lambda found: found[1] + name if name else "", text)
