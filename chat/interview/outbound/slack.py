"""Messages in the format of Slack's incoming webhooks, and the meaning of Slack's error replies."""

import html
import json
import re
from typing import Any

from django.utils.translation import gettext as _

from chat.conf import setting
from chat.interview.answers.alerts import RaisedAlert
from chat.interview.answers.answer_sheet import worded_for_staff
from chat.interview.models import Interview, Journey
from chat.interview.outbound.http import PostResult
from chat.interview.outbound.staff_text import alert_words, paragraphs_of, workspace_url

# Slack takes 50 blocks, 3,000 characters in a section and 150 in a header.
MAX_SLACK_ANSWERS = 40
MAX_SLACK_ANSWER_LENGTH = 1000
MAX_SLACK_LENGTH = 10_000
_HEADER_LENGTH = 150
_ADDRESS_ERRORS = {
    *("no_service", "no_service_id", "no_active_hooks", "no_team", "team_disabled", "invalid_token"),
    *("channel_not_found", "channel_is_archived", "user_not_found"),
    *("action_prohibited", "posting_to_general_channel_denied"),
}

Block = dict[str, Any]


def interview_message(interview: Interview, *, is_correction: bool) -> str:
    """Returns the JSON that tells a channel of an interview. What people wrote is only ever plain text."""
    with worded_for_staff(interview):
        words = _("Corrected: %(title)s") if is_correction else _("Completed: %(title)s")
        texts, is_cut = _fitting(paragraphs_of(interview, links_files=False))
        blocks = [_plain("section", text) for text in texts]
        blocks.append(_footer(interview, is_cut=is_cut))
        return _message(words % {"title": interview.version.title}, blocks)


def alert_message(interview: Interview, alert: RaisedAlert) -> str:
    with worded_for_staff(interview):
        heading, words = alert_words(interview, alert)
        return _message(heading, [_plain("section", words), _footer(interview, is_cut=False)])


def trial_message(journey: Journey) -> str:
    """Returns the JSON for **Send a test**."""
    words = _("Completed interviews will be posted here.")
    return _message(_("A test from Journey: %(title)s") % {"title": journey}, [_plain("section", words)])


def refuses_the_address(outcome: PostResult) -> bool:
    """Returns whether Slack will take nothing at this address until somebody mends it."""
    return outcome.error_name in _ADDRESS_ERRORS


def refuses_the_message(outcome: PostResult) -> bool:
    """Returns whether sending the same message again would be of no use."""
    return outcome.status_code == 400


def _message(heading: str, blocks: list[Block]) -> str:
    text = _cut(_escaped(" ".join(heading.split())), _HEADER_LENGTH)
    switched_off = dict.fromkeys(["mrkdwn", "unfurl_links", "unfurl_media"], False)
    # `text` is for notifications. Slack finds links in it, so it never has an answer.
    return json.dumps({"text": text, "blocks": [_plain("header", text), *blocks], **switched_off})


def _fitting(paragraphs: list[str]) -> tuple[list[str], bool]:
    """Returns as many of the paragraphs as fit, escaped, and whether anything was left out."""
    whole = [_escaped(paragraph) for paragraph in paragraphs]
    texts, room = [], MAX_SLACK_LENGTH
    for paragraph in whole[:MAX_SLACK_ANSWERS]:
        text = _cut(paragraph, MAX_SLACK_ANSWER_LENGTH)
        if (room := room - len(text)) < 0:
            break
        texts.append(text)
    return texts, texts != whole


def _footer(interview: Interview, *, is_cut: bool) -> Block:
    words = _("This is cut short. Read it all in the inbox") if is_cut else _("Open it in the inbox")
    url = workspace_url("interview", interview.version.journey.slug, interview.pk)
    if not setting("JOURNEY_URL"):
        return _plain("section", _escaped(f"{words}: {url}"))
    link = f"<{_escaped(url)}|{_escaped(words)}>"
    return {"type": "section", "text": {"type": "mrkdwn", "text": link, "verbatim": True}}


def _plain(kind: str, text: str) -> Block:
    return {"type": kind, "text": {"type": "plain_text", "text": text, "emoji": False}}


def _escaped(text: str) -> str:
    """Escapes the three characters with which Slack writes mentions and links."""
    return html.escape(text, quote=False)


def _cut(text: str, limit: int) -> str:
    """Cuts escaped text without splitting an entity. An emoji counts as two, as it may for Slack."""
    units = text.encode("utf-16-le")
    if len(units) <= 2 * limit:
        return text
    return re.sub(r"&[a-z]*\Z", "", units[: 2 * (limit - 1)].decode("utf-16-le", "ignore")) + "…"
