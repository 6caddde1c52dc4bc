import json
import random
from contextlib import suppress

import pytest

from chat.conversations import Refusal
from tests.interview.definitions.playing import imported, played
from tests.interview.definitions.questionnaires import CHECK_UP
from tests.interview.definitions.test_google_forms import TRIP

ODD_VALUES = [None, "", " ", "{a}", "x" * 1200, "\ud800", -1, 0.5, 10**30, True, [], [1], [{}], {}, {"a": 1}]


def slots_in(value):
    parts = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for step, part in parts:
        yield value, step
        yield from slots_in(part)


def damaged(form, chance):
    copy = json.loads(json.dumps(form))
    slots = list(slots_in(copy))
    others = [json.dumps(holder[step]) for holder, step in chance.choices(slots, k=8)]
    for holder, step in chance.choices(slots, k=chance.randint(1, 3)):
        holder[step] = chance.choice([*ODD_VALUES, *map(json.loads, others)])
    return copy


@pytest.mark.parametrize("form", [CHECK_UP, TRIP], ids=["fhir", "google"])
def test_a_damaged_form_is_imported_or_refused(form):
    chance = random.Random(1)
    for _attempt in range(150):
        with suppress(Refusal):
            played(imported(damaged(form, chance))[0])
