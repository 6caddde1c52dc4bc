"""A journey file with any part swapped for any value gives a journey that can be walked, or a message."""

import copy
import json
from contextlib import suppress
from random import Random

import pytest

from chat.conversations import Refusal
from chat.interview.definitions.importers.formats import read_form
from tests.interview.forms import CLINIC, EVERY_TYPE
from tests.support.sheets import sheet

VALUES = [
    *(None, True, 0, -1, 1.5, 10**30, 1e308, float("nan"), [], [[]], [None], {}, {"key": "a"}, {"": {}}),
    *(
        "",
        " ",
        "\x00",
        "\ud800",
        "a" * 3000,
        "{",
        "{age}",
        "{age} / 0",
        "{nothing}",
        "today",
        "(",
        "group",
        "data:,",
    ),
]


def places(value):
    keys = value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    for key in keys:
        yield value, key
        yield from places(value[key])


@pytest.mark.parametrize("questions", [CLINIC, EVERY_TYPE], ids=["clinic", "every-type"])
def test_a_damaged_file_is_read_or_refused(questions):
    random, read = Random(1), 0
    for _ in range(400):
        document = {
            "slug": "a",
            "title": "A",
            "hidden": ["patient_id"],
            "questions": copy.deepcopy(questions),
        }
        found = list(places(document))
        holder, key = random.choice(found)
        donor, name = random.choice(found)
        holder[key] = copy.deepcopy(donor[name] if random.random() < 0.3 else random.choice(VALUES))
        with suppress(Refusal):
            spec, _losses = read_form(json.dumps(document).encode())
            assert sheet(spec).progress[0] == 0
            read += 1
    assert 0 < read < 400
