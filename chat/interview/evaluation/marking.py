"""Plays an interview to its end, whatever that is, and counts what came of it."""

import asyncio
import traceback
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, Literal

from chat.conversations import trace_of
from chat.interview.answers.answer_sheet import sheet_of
from chat.interview.evaluation.player import Player, Wedged
from chat.interview.evaluation.script import Respondent
from chat.interview.interviewer.guided import ID as GUIDED
from chat.interview.models import Interview, Version

# The other incidents are each a model call that gave no reply.
_NOT_CALLS = ("crash", "new-epoch", "no-model", "invalid-calls")


@dataclass
class Result:
    name: str
    ending: Literal["finished", "wedged", "crashed"] = "finished"
    right: int = 0
    wrong: int = 0
    missing: int = 0
    asked_twice: int = 0
    inputs: int = 0
    follow_up_inputs: int = 0  # Those of `inputs` that went on follow-ups.
    follow_ups: int = 0
    model_calls: int = 0
    guided_steps: int = 0
    tokens: int = 0
    cost: Decimal | None = None
    remarks: list[str] = field(default_factory=list)
    transcript: list[str] = field(default_factory=list)


def evaluate(respondent: Respondent, version: Version, runner: asyncio.Runner) -> Result:
    player, result = Player(respondent, version, runner), Result(respondent.name)
    result.remarks += respondent.remarks
    try:
        player.play()
    except Wedged as error:
        result.ending = "wedged"
        result.remarks.append(str(error))
    except Exception:
        result.ending = "crashed"
        result.remarks.append(traceback.format_exc())
    result.inputs, result.follow_up_inputs = player.inputs, player.follow_up_inputs
    result.asked_twice, result.follow_ups = player.speaker.asked_twice, len(player.speaker.follow_ups)
    result.remarks += dict.fromkeys(player.refusals)
    trace = trace_of(player.interview.conversation)
    result.transcript = _transcript(trace)
    result.tokens, result.cost = trace["spending"]["tokens"], trace["spending"]["cost"]
    _count_work(result, trace["runs"])
    _mark_answers(result, respondent, player.interview)
    return result


def _count_work(result: Result, runs: list[dict[str, Any]]) -> None:
    steps = [step for run in runs for step in run["steps"]]
    calls = [step for step in steps if step["model"] not in ("", GUIDED)]
    incidents = [incident for run in runs for incident in run["incidents"]]
    failures = [incident for incident in incidents if incident["kind"] not in _NOT_CALLS]
    result.model_calls = len(calls) + len(failures)
    result.guided_steps = sum(step["model"] == GUIDED for step in steps)
    if failures:
        result.remarks.append(
            f"{len(failures)} of the model calls failed. The first: {failures[0]['detail']}"
        )
    # Retry may have got past it, but a crash is a bug all the same.
    if crash := next((incident for incident in incidents if incident["kind"] == "crash"), None):
        result.ending = "crashed"
        result.remarks.append(crash["detail"])


def _mark_answers(result: Result, respondent: Respondent, interview: Interview) -> None:
    sheet = sheet_of(interview)
    for path, fact in respondent.facts.items():
        row = sheet.row(path)
        if row and row.answer and fact.truth.holds(row.answer, row.shown):
            result.right += 1
        elif row and row.answer and row.answer.value is not None:
            result.wrong += 1
            result.remarks.append(f"{path} is {row.answer.value!r}. Expected {fact.truth}.")
        else:
            result.missing += 1
            result.remarks.append(f"{path} is missing. Expected {fact.truth}.")
    for row in sheet.settled:
        if row.path not in respondent.facts and not row.follows and row.operand is not None:
            result.wrong += 1
            result.remarks.append(f"{row.path} is {row.shown!r}. They had no true answer to it.")


def _transcript(trace: dict[str, Any]) -> list[str]:
    lines = _lines(GUIDED, trace["opening"])
    for run in trace["runs"]:
        for step in run["steps"]:
            lines += _lines("person", step["sent"]) + _lines(step["model"], step["reply"])
        lines += _lines("person", run["sent_unanswered"])
    return lines


def _lines(speaker: str, parts: list[dict[str, Any]]) -> list[str]:
    layouts = {
        "text": "{speaker}: {text!r}",
        "tool-call": "{speaker}: {name}({arguments!r})",
        "tool-result": "{speaker} -> {text}",
    }
    return [
        layouts[part["kind"]].format(speaker=speaker, **part) for part in parts if part["kind"] in layouts
    ]
