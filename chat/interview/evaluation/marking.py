"""Plays an interview to its end, whatever that is, and counts what came of it."""

import asyncio
import traceback
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Literal

from chat.engine.agents.registry import agent_of
from chat.engine.spending.prices import cost_of
from chat.engine.transcript import reading
from chat.interview.evaluation.player import Player, Wedged
from chat.interview.evaluation.script import Respondent
from chat.interview.interviewer.guided.model import ID as GUIDED
from chat.interview.models import Interview, Version
from chat.models import Conversation, Incident
from chat.web.live.pieces import show_message

# The other incidents are each a model call that gave no reply.
_NOT_CALLS = ("crash", "new-epoch", "no-model", "invalid-calls")


@dataclass
class Result:
    name: str
    ending: Literal["finished", "wedged", "crashed"] = "finished"
    right: int = 0
    wrong: int = 0
    missing: int = 0
    repeated: int = 0
    turns: int = 0
    model_calls: int = 0
    guided_steps: int = 0
    tokens: int = 0
    cost: Decimal | None = None
    remarks: list[str] = field(default_factory=list)
    transcript: list[str] = field(default_factory=list)


def evaluate(respondent: Respondent, version: Version, runner: asyncio.Runner) -> Result:
    player, result = Player(respondent, version, runner), Result(respondent.name)
    try:
        try:
            player.play()
        finally:
            result.transcript = _transcript(player.interview.conversation)
    except Wedged as error:
        result.ending = "wedged"
        result.remarks.append(str(error))
    except Exception:
        result.ending = "crashed"
        result.remarks.append(traceback.format_exc())
    result.turns, result.repeated = player.turns, player.repeated
    _count_work(result, player.interview.conversation)
    _mark_answers(result, respondent, player.interview)
    return result


def _count_work(result: Result, conversation: Conversation) -> None:
    calls = list(conversation.messages.filter(role="assistant").exclude(model__in=["", GUIDED]))
    incidents = Incident.objects.filter(run__conversation=conversation).order_by("pk")
    failures = list(incidents.exclude(kind__in=_NOT_CALLS))
    result.model_calls = len(calls) + len(failures)
    result.guided_steps = conversation.messages.filter(model=GUIDED).count()
    result.tokens = sum(call.usage.total for call in calls)
    costs = [cost_of(call.model, call.usage, at=call.created_at) for call in calls]
    result.cost = None if None in costs else sum(filter(None, costs), Decimal(0))
    if failures:
        result.remarks.append(f"{len(failures)} of the model calls failed. The first: {failures[0].detail}")
    # Retry may have got past it, but a crash is a bug all the same.
    if crash := incidents.filter(kind="crash").first():
        result.ending = "crashed"
        result.remarks.append(crash.detail)


def _mark_answers(result: Result, respondent: Respondent, interview: Interview) -> None:
    for row in interview.sheet.rows:
        key, truth = row.question.key, respondent.facts[row.question.key].truth
        if row.answer and truth.holds(row.answer, row.question.type):
            result.right += 1
        elif row.answer and row.answer.value is not None:
            result.wrong += 1
            result.remarks.append(f"{key} is {row.answer.value!r}. Expected {truth}.")
        else:
            result.missing += 1
            result.remarks.append(f"{key} is missing. Expected {truth}.")


def _transcript(conversation: Conversation) -> list[str]:
    lines = []
    for message in reading.branch(conversation).prefetch_related("calls"):
        speaker = "person" if message.role == "user" else message.model or GUIDED
        shown = show_message(message, list(message.calls.all()), agent_of(conversation), with_reasoning=False)
        for piece in shown.pieces:
            call = piece.call
            said = f"{call.name}({call.input!r}) -> {call.output!r}" if call else repr(piece.text)
            lines.append(f"{speaker}: {said}")
    return lines
