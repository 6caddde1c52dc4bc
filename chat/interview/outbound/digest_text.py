"""The words of a digest, which stay within a fixed size however many interviews it has."""

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone, translation
from django.utils.formats import date_format
from django.utils.translation import gettext as _

from chat.interview.models import Journey, Notification
from chat.interview.outbound.staff_text import paragraphs_of, unchecked_note, workspace_url

MAX_DIGEST_INTERVIEWS = 500
MAX_DIGEST_IN_FULL = 50
MAX_DIGEST_ENTRY_LENGTH = 2000
_DIVIDER = f"\n\n{'-' * 40}\n\n"


def subject_and_body(journey: Journey, entries: QuerySet[Notification]) -> tuple[str, str]:
    """Lists the interviews, oldest first, with their times in the active zone."""
    count = entries.count()
    listed = entries.select_related("interview__version").order_by("created_at", "pk")[:MAX_DIGEST_INTERVIEWS]
    with translation.override(settings.LANGUAGE_CODE):
        subject = _("Daily digest: %(title)s (%(count)d)") % {
            "count": count,
            "title": " ".join(str(journey).split()),
        }
        parts = [
            _entry(journey, entry, has_answers=index < MAX_DIGEST_IN_FULL)
            for index, entry in enumerate(listed)
        ]
        if (rest := count - len(parts)) > 0:
            last = _("And %(count)d more, in the inbox:") % {"count": rest}
        else:
            last = _("The inbox:")
    return subject, _DIVIDER.join([*parts, f"{last}\n{workspace_url('inbox', journey.slug)}"])


def _entry(journey: Journey, entry: Notification, *, has_answers: bool) -> str:
    when = date_format(timezone.localtime(entry.created_at), "j M Y, H:i T")
    paragraphs = [f"{when}\n{workspace_url('interview', journey.slug, entry.interview_id)}"]
    if entry.is_unchecked:
        paragraphs.append(unchecked_note())
    if has_answers:
        answers = "\n\n".join(paragraphs_of(entry.interview, links_files=False))
        is_long = len(answers) > MAX_DIGEST_ENTRY_LENGTH
        paragraphs.append(f"{answers[: MAX_DIGEST_ENTRY_LENGTH - 1]}…" if is_long else answers)
    return "\n\n".join(paragraphs)
