"""Imports a form from a dict, and answers any journey to its end."""

import json
from datetime import date

from chat.interview.answers.simulation import simulate
from chat.interview.definitions.importers.formats import read_form

TODAY = date(2027, 1, 4)
SAMPLES = {
    "yes_no": True,
    "date": "2020-01-02",
    "datetime": "2020-01-02T09:30",
    "time": "09:30",
    "url": "https://example.org",
    "email": "ada@example.org",
}


def imported(document):
    spec, losses = read_form(json.dumps(document).encode())
    return spec, [str(loss) for loss in losses]


def played(spec, **values):
    return simulate(spec, values, TODAY)


def items_of(spec):
    return {place.item.key: place.item for place in spec.outline.places}


def play_to_the_end(spec):
    return simulate(spec, _values(spec.questions), TODAY)


def _values(items):
    values = {}
    for item in items:
        if item.type == "group":
            inner = _values(item.questions)
            values |= {item.key: [inner] * max(item.fewest, 1)} if item.repeat else inner
        elif hasattr(item, "required"):
            values[item.key] = _value(item)
    return values


def _value(item):
    if item.type in ("choice", "matrix"):
        picks = [option.value for option in item.options[: getattr(item, "min", None) or 1]]
        pick = picks if item.multi else picks[0]
        return {row.id: pick for row in item.rows} if item.type == "matrix" else pick
    if item.type in ("text", "long_text"):
        return None if item.pattern else "x" * (item.min_length or 1)
    limits = [getattr(item, name, None) for name in ("min", "max")]
    limit = next((limit for limit in limits if limit is not None), None)
    if item.type == "datetime" and limit:
        return f"{limit}T09:30"
    return limit if limit is not None else 1 if item.type == "number" else SAMPLES.get(item.type)
