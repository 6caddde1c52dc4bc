"""Works out whom a journey's rules tell of an interview."""

from collections import defaultdict
from typing import NamedTuple

from django.db.models import Exists, OuterRef

from chat.interview.answers.answer_sheet import worded_for_staff
from chat.interview.definitions.logic import LogicCheck
from chat.interview.definitions.publishing import spec_of
from chat.interview.expressions.evaluation import holds
from chat.interview.expressions.syntax import ExpressionError, parse
from chat.interview.expressions.values import PENDING
from chat.interview.models import Interview, MailRule, Recipient, Version


class Match(NamedTuple):
    recipient: Recipient
    is_unchecked: bool  # Its rule's condition could not be tested.


def matches_for(interview: Interview) -> dict[str, list[Match]]:
    """Returns the rules' matches by address. A condition that cannot be tested counts as a match."""
    matches = defaultdict(list)
    for rule in MailRule.objects.filter(journey=interview.journey_id or 0).prefetch_related("recipients"):
        if (outcome := _test(rule.condition, interview)) is not False:
            for recipient in rule.recipients.all():
                matches[recipient.address].append(Match(recipient, is_unchecked=outcome is None))
    return dict(matches)


def problem_with(condition: str, version: Version) -> str:
    """Returns why the condition cannot be tested on that version's interviews, if it cannot."""
    try:
        if condition:
            LogicCheck(spec_of(version).outline).check_final_condition(parse(condition))
    except ExpressionError as error:
        return str(error)
    return ""


def has_a_rule() -> Exists:
    """Returns a filter for the notifications that a rule which matched them still sends to their address."""
    return Exists(Recipient.objects.filter(notifications=OuterRef("pk")))


def _test(condition: str, interview: Interview) -> bool | None:
    """Returns whether the condition holds, or None if that cannot be told."""
    if not condition:
        return True
    if problem_with(condition, interview.version):
        return None
    with worded_for_staff(interview) as sheet:
        outcome = holds(parse(condition), sheet.walk.top)
    return None if outcome is PENDING else bool(outcome)
