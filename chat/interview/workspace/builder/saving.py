"""Opens a journey's draft for a change, with its row locked."""

import json
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction
from django.utils.translation import gettext as _

from chat.conversations import Refusal
from chat.interview.access.activity import Action
from chat.interview.definitions import limits
from chat.interview.definitions.journey_file import MAX_BYTES
from chat.interview.definitions.publishing import working_copy
from chat.interview.models import Journey
from chat.interview.workspace.builder.draft import Draft
from chat.interview.workspace.builder.translating.doubts import doubts_after
from chat.interview.workspace.pages import Visit


def lock(visit: Visit) -> Journey:
    """Reads the visit's journey again, and locks it until the transaction ends."""
    rows = Journey.objects.select_for_update(no_key=True, of=["self"])
    visit.journey = rows.get(pk=visit.journey.pk)
    return visit.journey


@contextmanager
def changing(visit: Visit) -> Iterator[Draft]:
    """Yields the draft, and saves it if it was changed. Raises `Refusal` if it has outgrown a limit."""
    with transaction.atomic():
        journey = lock(visit)
        draft = Draft(working_copy(journey))
        before = json.dumps(draft.document, sort_keys=True)
        yield draft
        draft.settle()
        if (after := json.dumps(draft.document, sort_keys=True)) == before:
            return
        if excess := next(limits.excesses(draft.document), None):
            raise Refusal(excess.problem)
        if len(after) > max(MAX_BYTES, len(before)):
            raise Refusal(_("With its images, a journey can take up to 10 MB."))
        if draft.document.get("languages"):
            journey.doubts = doubts_after(journey.doubts, json.loads(before), draft.document)
        journey.draft, journey.draft_revision = draft.document, journey.draft_revision + 1
        journey.save(update_fields=["draft", "draft_revision", "doubts"])
        visit.log_once(Action.CHANGED, _("Edited the draft."))
