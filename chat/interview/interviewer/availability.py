"""Decides whether the model takes an interview's next step, or guided mode stands in for it."""

import logging
from datetime import timedelta

from django.core.exceptions import ImproperlyConfigured
from django.utils import timezone

from chat.agents import Step
from chat.ai import Model, ModelError, get_model
from chat.conf import setting
from chat.interview.answers.privacy import has_become_private
from chat.interview.interviewer.state import ModelUse
from chat.interview.models import Interview, Version

logger = logging.getLogger(__name__)

# A failure that is quick to show is tried again on each turn. One that makes the person wait is not.
REST_AFTER_A_STALL = timedelta(minutes=2)


def model_for(version: Version) -> Model | None:
    """Returns the version's model, or None if that is not set up.

    One that has left the settings is not replaced: its operator may have chosen it for privacy.
    """
    try:
        return get_model(version.model)
    except ImproperlyConfigured as error:
        logger.warning("The journey %r has no model: %s", version.title, error)
        return None


def model_in(interview: Interview, *, usual: Model | None) -> Model | None:
    """Returns the model that may lead it. None may, once its transcript can hold an answer made private."""
    if has_become_private(interview.version):
        return None
    return model_for(interview.version) if interview.version.model else usual


def check_model(use: ModelUse, step: Step) -> tuple[bool, ModelUse]:
    """Returns whether the model can take this step, and if not, notes why for the page to show."""
    if step.model is None:
        return False, use.replace(guided="no-model")
    if _is_used_up(use):
        return False, use.replace(guided="limit")
    if step.failure:
        return _after_failure(use, step.failure)
    if use.guided != "down":
        return True, use
    step.retries = 0
    return may_be_tried(use), use


def may_be_tried(use: ModelUse) -> bool:
    is_resting = use.guided == "down" and use.rests_until is not None and use.rests_until > timezone.now()
    return not (is_resting or _is_used_up(use))


def after_reply(use: ModelUse) -> ModelUse:
    return use.replace(steps=use.steps + 1, failures=0, rests_until=None, guided="")


def _is_used_up(use: ModelUse) -> bool:
    return bool(0 < setting("JOURNEY_INTERVIEW_MODEL_CALLS") <= use.steps)


def _after_failure(use: ModelUse, failure: ModelError) -> tuple[bool, ModelUse]:
    if failure.kind == "cap":
        return False, use.replace(guided="limit")
    use = use.replace(failures=use.failures + 1)
    # One refused request does not mean that the model is down: the run fails, and offers Retry.
    if failure.kind == "request" and use.failures == 1:
        return True, use
    rests_until = timezone.now() + REST_AFTER_A_STALL if failure.kind == "stall" else None
    return False, use.replace(guided="down", rests_until=rests_until)
