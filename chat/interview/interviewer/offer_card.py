"""What an `askUser` card shows and returns when it is an offer."""

from typing import Any

from django.utils.translation import gettext as _

from chat.conversations import Refusal
from chat.interview.interviewer.receipts import receipt_for
from chat.interview.interviewer.state import Button, State
from chat.interview.question_types.base.question import FormData


def show_offer(state: State, lead: str | None) -> dict[str, Any]:
    """Returns the first offer in the shape of a plain `askUser`, which any client can draw."""
    offer = state.offers[0]
    row, labels = state.sheet.row(offer.path), [button.label for button in offer.buttons]
    if offer.is_talk:
        hint = _("Type your answer, or tap this if it was the answer.")
    else:
        hint = _("Did you mean this?") if len(labels) == 1 else _("Which did you mean?")
    return {
        "lead": lead,
        "question": row.worded.question if row else _("Change an answer?"),
        "options": [{"label": label} for label in [*labels, _("Something else")]],
        "multiSelect": False,
        "fieldName": offer.path,
        "allowOther": False,
        "allowSkip": False,
        **({"private": True} if row and row.is_private else {}),
        "offer": {
            "hint": hint,
            "labels": labels,
            "is_talk": offer.is_talk,
            "receipts": [_receipts(state, button) for button in offer.buttons],
        },
    }


def read_offer(shown: dict[str, Any], data: FormData) -> dict[str, Any]:
    """Returns the call's result. The page posts a button's number, and a program may post its label."""
    labels, receipts = [option["label"] for option in shown["options"]], shown["offer"]["receipts"]
    numbers = {label: str(number) for number, label in enumerate(labels)}
    number = data.get("button") or numbers.get(data.get("selected", ""), "")
    if number not in [str(at) for at in range(len(labels))]:
        raise Refusal(_("That is not one of the options on this card."))
    button = int(number) if int(number) < len(receipts) else None
    recorded = {"recorded": receipts[button]} if button is not None and receipts[button] else {}
    return {"fieldName": shown["fieldName"], "selected": [labels[int(number)]], "button": button, **recorded}


def _receipts(state: State, button: Button) -> list[dict[str, Any]]:
    rows = [(row, change) for change in button.changes if (row := state.sheet.row(change.path))]
    new = [(row, change) for row, change in rows if state.is_new(change) and not row.is_an_entry]
    return [receipt_for(row, state.shown(change)) for row, change in new]
