"""Sends an email to one address, and says why it failed and whether to try again."""

import asyncio
import logging
import smtplib
from collections.abc import Mapping
from email.utils import formataddr, parseaddr
from typing import NamedTuple

from django.conf import settings
from django.core.mail import EmailMultiAlternatives
from django.utils.translation import gettext as _

logger = logging.getLogger(__name__)

_LONGEST_PROBLEM = 300


class MailFailure(NamedTuple):
    problem: str
    is_permanent: bool


def can_send_mail() -> bool:
    return ".dummy." not in getattr(settings, "EMAIL_BACKEND", "")


async def send_email(
    address: str,
    subject: str,
    body: str,
    *,
    message_id: str | None = None,
    html: str = "",
    sender_name: str = "",
    headers: Mapping[str, str] = {},
) -> MailFailure | None:
    """Sends plain text, with any `html` beside it, and returns the failure if the server did not take it.

    It takes one address, because Django reports success if the server takes any one of several.
    """
    if not can_send_mail():
        return MailFailure(_("No mail is sent until JOURNEY_SMTP_URL is set."), is_permanent=True)
    headers = {
        "Auto-Submitted": "auto-generated",
        **({"Message-ID": message_id} if message_id else {}),
        **headers,
    }
    try:
        sender = formataddr((sender_name, parseaddr(settings.DEFAULT_FROM_EMAIL)[1])) if sender_name else None
        message = EmailMultiAlternatives(subject, body, sender, [address], headers=headers)
        if html:
            message.attach_alternative(html, "text/html")
        await asyncio.to_thread(message.send)
    except Exception as error:  # A project's own mail backend can raise anything.
        failure = _failure_from(error)
        # Without the mailbox's name, since a log outlives an erasure.
        domain = address.rpartition("@")[2]
        logger.warning("An email to %s was not sent: %s", domain, failure.problem.replace(address, domain))
        return failure
    return None


def _failure_from(error: Exception) -> MailFailure:
    if isinstance(error, smtplib.SMTPRecipientsRefused):
        return _refusal(*next(iter(error.recipients.values())))
    if isinstance(error, smtplib.SMTPResponseException):
        return _refusal(error.smtp_code, error.smtp_error)
    # A malformed address, or a server that lacks STARTTLS or AUTH. A bad certificate is a ValueError too,
    # but it may be renewed.
    is_malformed = isinstance(error, ValueError) and not isinstance(error, OSError)
    is_permanent = is_malformed or isinstance(error, smtplib.SMTPNotSupportedError)
    return MailFailure(_one_line(f"{type(error).__name__}: {error}"), is_permanent)


def _refusal(code: int, reply: bytes | str) -> MailFailure:
    words = reply.decode(errors="replace") if isinstance(reply, bytes) else reply
    return MailFailure(_one_line(f"{code} {words}"), is_permanent=500 <= code < 600)  # RFC 5321, 4.2.1.


def _one_line(text: str) -> str:
    printable = "".join(character if character.isprintable() else " " for character in text)
    return " ".join(printable.split())[:_LONGEST_PROBLEM]
