"""Decides whether the model takes an interview's next step, or guided mode stands in for it."""

import logging
from datetime import timedelta

from django.core.exceptions import ImproperlyConfigured
from django.utils import timezone

from chat.agents import Step
from chat.ai import Model, ModelError, get_model
from chat.conf import setting
from chat.interview.models import Interview, Version

logger = logging.getLogger(__name__)

# A failure that is quick to show is tried again on each turn. One that makes the person wait is not.
REST_AFTER_A_STALL = timedelta(minutes=2)


def model_for(version: Version) -> Model | None:
    """One that has left the settings is not replaced: its operator may have chosen it for privacy."""
    try:
        return get_model(version.model)
    except ImproperlyConfigured as error:
        logger.warning("The journey %r has no model: %s", version.title, error)
        return None


def can_use_model(interview: Interview, step: Step) -> bool:
    """Also notes on the interview why not, for the page to show."""
    if step.model is None:
        interview.guided = Interview.Guided.NO_MODEL
        return False
    if 0 < setting("JOURNEY_INTERVIEW_MODEL_CALLS") <= interview.model_steps:
        interview.guided = Interview.Guided.LIMIT
        return False
    if step.failure:
        return _note_failure(interview, step.failure)
    if interview.guided != Interview.Guided.DOWN:
        return True
    step.retries = 0
    return interview.model_rests_until is None or interview.model_rests_until <= timezone.now()


def note_reply(interview: Interview) -> None:
    interview.model_steps += 1
    interview.model_failures, interview.model_rests_until, interview.guided = 0, None, ""


def _note_failure(interview: Interview, failure: ModelError) -> bool:
    if failure.kind == "cap":
        interview.guided = Interview.Guided.LIMIT
        return False
    interview.model_failures += 1
    # One refused request does not mean that the model is down: the run fails, and offers Retry.
    if failure.kind == "request" and interview.model_failures == 1:
        return True
    interview.guided = Interview.Guided.DOWN
    interview.model_rests_until = timezone.now() + REST_AFTER_A_STALL if failure.kind == "stall" else None
    return False
