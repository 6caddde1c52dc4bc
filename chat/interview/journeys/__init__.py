"""Publishes journeys and starts interviews from a project's own code. See docs/developers/from-code.md.

The journeys that come with the package are the files beside this one.
"""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.utils import timezone
from django.utils.translation import gettext as _
from pydantic_core import to_jsonable_python

from chat import conversations
from chat.conversations import Chat, Forbidden, NotFound, Refusal
from chat.interview.agent import Interviewer
from chat.interview.definitions import publishing
from chat.interview.definitions.errors import FieldError, InvalidJourney
from chat.interview.definitions.journey_file import read_journey
from chat.interview.languages import active_language, in_best_language
from chat.interview.models import Journey, Version
from chat.interview.reading.outcomes import Unclear, Value
from chat.interview.respondent import admission, prefills

__all__ = ["InvalidJourney", "Published", "publish", "start"]


@dataclass(frozen=True)
class Published:
    slug: str
    version: int
    url: str  # The path of its start page.


def publish(definition: Mapping[str, Any]) -> Published:
    """Publishes a dict in the journey file's format. The same one again makes no new version."""
    version = publishing.publish(read_journey(json.dumps(to_jsonable_python(definition)).encode()))
    assert version.number
    return Published(version.journey.slug, version.number, version.journey.get_absolute_url())


def start(
    slug: str,
    user: Any = None,
    prefill: Mapping[str, Any] | None = None,
    key: str | None = None,
    *,
    has_consented: bool = False,
    language: str = "",
) -> Chat:
    """Starts an interview, or returns the journey's one with this `key`.

    `prefill` has answers and hidden values by key, as a result's `values` has them. None is left to be asked.
    It is in `language` if the journey has that, or else in the active one, or else in its main one.
    """
    journey = Journey.objects.filter(slug=slug).select_related("published").first()
    if journey is None or (version := journey.published) is None:
        raise NotFound(_("No published journey has the slug “%(slug)s”.") % {"slug": slug})
    own_key = None if key in (None, "") else f"{journey.pk} {key}"
    if own_key and (earlier := journey.interviews.filter(conversation__key=own_key).first()):
        # Its own options, since the prefill may not fit a later version.
        return conversations.start(Interviewer, user, conversations.get(earlier.pk).options, own_key)
    _check_open(journey, user, has_consented=has_consented or not version.consent)
    with timezone.override(version.time_zone or None):
        given = {name: _as_json(value) for name, value in (prefill or {}).items() if value not in (None, "")}
    hidden = admission.hidden_in({name: given.pop(name, None) for name in version.hidden}, version)
    options = {"version": version.pk, "utm": {}, "prefill": {}, "hidden": hidden}
    options["values"] = _read_values(version, given)
    with in_best_language(version.all_languages, language, active_language()):
        return conversations.start(Interviewer, user, options, own_key, time_zone=version.time_zone)


def _check_open(journey: Journey, user: Any, *, has_consented: bool) -> None:
    admission.check_takes_answers(journey)
    if journey.requires_sign_in and not (user and user.is_authenticated):
        raise Forbidden(_("Please sign in first."))
    if not has_consented:
        raise Refusal(
            _("This journey asks for consent first. Ask on your page, and pass has_consented=True.")
        )


def _as_json(value: Any) -> Any:
    if isinstance(value, datetime):  # An answer is what the person's clock says.
        return f"{timezone.localtime(value) if timezone.is_aware(value) else value:%Y-%m-%dT%H:%M}"
    return to_jsonable_python(value)


def _read_values(version: Version, given: Mapping[str, Any]) -> dict[str, Any]:
    questions = {question.key: question for question in prefills.prefillable(version)}
    values, mistakes = {}, []
    for name, value in given.items():
        if name not in questions:
            mistakes.append(FieldError((name,), _("The journey has no such question that can be prefilled.")))
        elif isinstance(outcome := questions[name].within_limits(questions[name].load(value)), Value):
            values[name] = outcome.value
        elif isinstance(outcome, Unclear):
            mistakes.append(FieldError((name,), outcome.question))
    if mistakes := mistakes + prefills.failed_checks(version, values):
        raise InvalidJourney(mistakes)
    return values
