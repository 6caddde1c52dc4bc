"""Decides whether the model takes an interview's next step, or guided mode stands in for it."""

from datetime import timedelta

from django.utils import timezone

from chat.conf import setting
from chat.core.model import ModelError, Usage
from chat.core.steps import Step
from chat.interview.models import Interview

# A failure that is quick to show is tried again on each turn. One that makes the person wait is not.
REST_AFTER_A_STALL = timedelta(minutes=2)


def can_use_model(interview: Interview, step: Step) -> bool:
    """Also notes on the interview why not, for the page to show."""
    if step.model is None:
        interview.guided = Interview.Guided.NO_MODEL
        return False
    if _is_over_a_limit(interview):
        interview.guided = Interview.Guided.LIMIT
        return False
    if step.failure:
        return _note_failure(interview, step.failure)
    if interview.guided != Interview.Guided.DOWN:
        interview.guided = ""
        return True
    step.retries = 0
    return interview.model_rests_until is None or interview.model_rests_until <= timezone.now()


def note_reply(interview: Interview, usage: Usage) -> None:
    interview.model_steps += 1
    interview.model_tokens += usage.total
    interview.model_failures, interview.model_rests_until, interview.guided = 0, None, ""


def _note_failure(interview: Interview, failure: ModelError) -> bool:
    interview.model_failures += 1
    # One refused request does not mean that the model is down: the run fails, and offers Retry.
    if failure.kind == "request" and interview.model_failures == 1:
        return True
    interview.guided = Interview.Guided.DOWN
    interview.model_rests_until = timezone.now() + REST_AFTER_A_STALL if failure.kind == "stall" else None
    return False


def _is_over_a_limit(interview: Interview) -> bool:
    turns, tokens = setting("JOURNEY_INTERVIEW_TURNS"), setting("JOURNEY_INTERVIEW_TOKENS")
    return bool(0 < turns <= interview.model_steps or 0 < tokens <= interview.model_tokens)
