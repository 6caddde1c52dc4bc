"""What each run did, as plain data: the JSON export and the timeline show the same thing."""

from collections import defaultdict
from dataclasses import asdict
from datetime import datetime, timedelta
from itertools import zip_longest
from operator import itemgetter
from typing import Any

from django.utils import timezone

from chat.engine.core.steps import Ending
from chat.engine.errors import Forbidden
from chat.engine.spending.totals import total_of
from chat.engine.transcript.working_memory import remembered
from chat.models import Charge, Conversation, Message, Run, ToolCall
from chat.web.live.page import Page

_MESSAGES_A_TURN = 4  # Few have more.


def trace_for(page: Page, *, last: int | None = None) -> dict[str, Any]:
    if not page.visitor.reads_all:
        raise Forbidden("Only staff can see a trace.")
    return trace_of(page.conversation, last=last)


def trace_of(conversation: Conversation, *, last: int | None = None) -> dict[str, Any]:
    """Returns what each run did, or each of the `last` few, and what the whole conversation has cost."""
    charges = list(conversation.charges.order_by("pk"))
    charges_by_run = defaultdict(list)
    for charge in charges:
        charges_by_run[charge.run_id].append(charge)
    # Clearing a chat deletes its runs, and leaves their charges.
    kept = set(conversation.runs.values_list("pk", flat=True))
    runs = list(conversation.runs.order_by("-pk").prefetch_related("incidents")[:last])[::-1]
    messages = defaultdict(list)
    for message in conversation.messages.filter(run__in=runs).order_by("pk").prefetch_related("calls"):
        messages[message.run_id].append(message)
    opening, *own_turns = _turns_with_no_run(conversation, last)
    traced = [_run(run, messages[run.pk], charges_by_run[run.pk]) for run in runs]
    traced += [_run(_in_place_of_a_run(turn), turn, []) for turn in own_turns]
    return {
        "conversation": str(conversation.pk),
        "agent": conversation.agent,
        "options": conversation.options,
        "instructions": conversation.setup.instructions,
        "tools": conversation.setup.tools,
        "working_memory": [asdict(entity) for entity in remembered(conversation)],
        "summaries": list(conversation.summaries.order_by("pk").values("text", "created_at")),
        "opening": [part for message in opening for part in _content(message)],
        "runs": sorted(traced, key=itemgetter("started_at"))[-(last or 0) :],
        "other_charges": [_charge(charge) for charge in charges if charge.run_id not in kept],
        "spending": asdict(total_of(charges)),
    }


def _turns_with_no_run(conversation: Conversation, last: int | None) -> list[list[Message]]:
    """Returns the messages of each turn that the agent took at once, after those that are in no such turn."""
    turns: list[list[Message]] = [[]]
    messages = conversation.messages.filter(run=None).order_by("pk").prefetch_related("calls")
    if last:
        messages = messages.filter(depth__gte=conversation.length - last * _MESSAGES_A_TURN)
    for message, following in zip_longest(messages, list(messages)[1:]):
        if message.role == "user" and following and following.parent_id == message.pk and following.model:
            turns.append([message])
        else:
            turns[-1 if message.model else 0].append(message)
    return turns


def _in_place_of_a_run(turn: list[Message]) -> Run:
    ending = Ending.WAITING if any(call.interactive for call in turn[-1].calls.all()) else Ending.DONE
    return Run(ending=ending, created_at=turn[0].created_at, ended_at=turn[-1].created_at)


def _run(run: Run, messages: list[Message], charges: list[Charge]) -> dict[str, Any]:
    steps, sent = [], []
    unmatched: dict[int | None, Charge] = {charge.pk: charge for charge in charges}
    for message in messages:
        if message.role == "user":
            sent += _content(message)
        else:
            steps.append(_step(message, sent, unmatched.pop(message.charge_id, None)))
            sent = []
    return {
        "id": run.pk,
        "started_at": run.created_at,
        "ended_at": run.ended_at,
        "ending": run.ending or None,
        "seconds": ((run.ended_at or timezone.now()) - run.created_at).total_seconds(),
        "attempts": run.attempt,
        "steps": steps,
        "other_charges": [_charge(charge) for charge in unmatched.values()],
        "sent_unanswered": sent,
        "incidents": [
            {"kind": i.kind, "detail": i.detail, "retry_in": i.retry_in, "at": i.created_at}
            for i in (run.incidents.all() if run.pk else ())
        ],
    }


def _step(message: Message, sent: list[dict[str, Any]], charge: Charge | None) -> dict[str, Any]:
    """Returns the trace of one model call. `sent` is what its request added to the one before."""
    return {
        "model": message.model,
        "settings": message.settings,
        "started_at": message.created_at - timedelta(seconds=message.seconds),
        "seconds": message.seconds,
        "first_token_seconds": message.first_token_seconds,
        "sent": sent,
        "reply": _content(message),
        "stop_reason": message.stop_reason,
        "usage": asdict(charge.usage if charge else message.usage),
        "cost": charge.cost if charge else None,
        "is_charged": charge is not None,
        "calls": [_call(call) for call in message.calls.all()],
    }


def _charge(charge: Charge) -> dict[str, Any]:
    """Returns the trace of a model call that is no step, such as a failed try, a summary or a title."""
    return {
        "model": charge.model,
        "outcome": charge.outcome,
        "at": charge.created_at,
        "usage": asdict(charge.usage),
        "estimated_tokens": charge.estimated_tokens,
        "web_searches": charge.web_searches,
        "cost": charge.cost,
    }


def _call(row: ToolCall) -> dict[str, Any]:
    call = row.as_call()
    return {
        "id": call.id,
        "name": call.name,
        "state": call.state,
        "cause": call.cause,
        "input": call.input,
        "output": call.output,
        "told_to_model": call.result().text if call.state.is_final else None,
        "approval": row.approval,
        "started_at": row.started_at,
        "seconds": _seconds(row.started_at, row.ended_at),
    }


def _content(message: Message) -> list[dict[str, Any]]:
    return [
        {name: value for name, value in part.items() if name not in ("raw", "data")}
        for part in message.content
    ]


def _seconds(start: datetime | None, end: datetime | None) -> float | None:
    return (end - start).total_seconds() if start and end else None
