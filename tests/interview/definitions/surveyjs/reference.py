"""Holds an imported survey's routing to that of survey-core."""

import json
import os
import subprocess
from datetime import date
from pathlib import Path

from chat.interview.answers.simulation import simulate
from chat.interview.expressions.syntax import Reference
from tests.support.node import npm_install


def play_in_survey_core(surveys, plays):
    modules = npm_install("survey-core@3.1.1") / "node_modules"
    output = subprocess.run(
        ["node", Path(__file__).with_name("play.js")],
        input=json.dumps([{"survey": survey, "plays": plays} for survey in surveys]),
        env={**os.environ, "NODE_PATH": str(modules)},
        stdout=subprocess.PIPE,
        text=True,
        check=True,
    )
    return json.loads(output.stdout)


def assert_same(spec, play):
    keys = {place.item.source_id: place.item.key for place in spec.outline.places}
    values = {}
    for path, value in play["given"].items():
        *steps, name = _steps(path, keys)
        holder = values
        for step in steps:
            holder = holder[step]
        place = next(place for place in spec.outline.places if place.item.key == name)
        holder[name] = [{} for _ in range(value)] if place.inner else _as_exported(value, place.item)

    result = simulate(spec, values, date.today())

    assert result["refused"] == {}
    assert result["asked"] == [str(Reference(_steps(path, keys)))[1:-1] for path in play["asked"]]
    for name, value in play["computed"].items():
        ours = result["computed"].get(keys[name], value)
        assert ours == value or abs(ours - value) < 1e-6, name
    ending = spec.outline.by_name[result["ending"]].item.text if result["ending"] else ""
    assert ending == play["html"] or (not ending and "Thank you" in play["html"])


def _steps(path, keys):
    steps = (path,) if path in keys else Reference.to(path).steps
    return tuple(keys.get(step, step) for step in steps)


def _as_exported(value, item):
    if isinstance(value, list):
        return [_as_exported(one, item) for one in value]
    if isinstance(value, bool) and item.type == "choice":
        return str(value).lower()
    return {"other": "my own"} if value == "other" and item.other else value
