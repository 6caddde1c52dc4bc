"""Tells a project's own code of interviews. See docs/developers/from-code.md."""

from functools import partial

from django.db import transaction
from django.dispatch import Signal

from chat.interview.models import Interview
from chat.interview.results import Result, result_of

__all__ = ["interview_completed"]

# Sent after the commit, with `result`, each time that a respondent confirms.
interview_completed = Signal()


def send_completed(interview: Interview) -> None:
    """Sends the signal when this transaction commits, except for a preview. A receiver's error is logged."""
    if interview.journey_id is not None and interview_completed.has_listeners(Result):
        transaction.on_commit(partial(interview_completed.send_robust, Result, result=result_of(interview)))
