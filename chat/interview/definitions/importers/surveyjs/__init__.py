"""Imports a SurveyJS survey. docs/reference/surveyjs.md says what becomes of each part."""

from typing import Any

from django.utils.translation import gettext as _

from chat.conversations import Refusal
from chat.interview.definitions.importers.losses import Loss
from chat.interview.definitions.importers.surveyjs.assembly import assemble
from chat.interview.definitions.importers.surveyjs.repairs import leave_out_invalid_settings
from chat.interview.definitions.importers.surveyjs.sizes import refuse_if_too_large
from chat.interview.definitions.importers.surveyjs.structure import read_survey

_JOURNEY_KEYS = {"key", "question"}


def is_surveyjs(document: Any) -> bool:
    """Returns whether the document is a SurveyJS survey.

    An old survey has `questions`, as a journey file does, but its own have names and no keys.
    """
    if not isinstance(document, dict):
        return False
    parts = {key.strip().lower(): part for key, part in document.items()}
    if not isinstance(questions := parts.get("questions"), list):
        return bool(parts.keys() & {"pages", "elements"})
    keys = {key.strip().lower() for one in questions if isinstance(one, dict) for key in one}
    return "name" in keys and not keys & _JOURNEY_KEYS


def translate(document: dict[str, Any]) -> tuple[dict[str, Any], list[Loss]]:
    """Returns a journey in format 2, with no slug, and all that it lacks of the survey. Raises `Refusal`."""
    refuse_if_too_large(document)
    try:
        survey = read_survey(document)
        journey = assemble(survey)
    except RecursionError:
        raise Refusal(_("Its HTML or its calculations are nested too deeply to be read.")) from None
    leave_out_invalid_settings(journey, survey)
    return journey, list(survey.source.losses)
