import json
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from chat.interview.models import Interview
from tests.interview.forms import CLINIC
from tests.support.sheets import ask, journey, play
from tests.support.talk import publish_journey

ADULT = {"age": 40, "sleep": "Often", "pain": 5, "story": "A fall", "allergies": ["none"]}


@pytest.fixture
def simulate(db, tmp_path):
    publish_journey(*CLINIC, format=2, hidden=["patient_id"])

    def run(sets, slug="test"):
        (tmp_path / "sets.json").write_text(json.dumps(sets))
        call_command(
            "simulate", slug, tmp_path / "sets.json", stdout=(out := StringIO()), stderr=(err := StringIO())
        )
        return json.loads(out.getvalue()), err.getvalue()

    return run


def test_it_prints_a_result_for_each_set_and_stores_nothing(simulate):
    results, _ = simulate([{"age": 12}, {**ADULT, "medicines": [{"name": "A"}, {"name": "B"}]}])

    assert results == [
        {"asked": ["age"], "computed": {}, "ending": "minor", "refused": {}},
        {
            "asked": ["age", "sleep", "pain", "story", "allergies", "medicines[0].name", "medicines[1].name"],
            "computed": {"risk": 7},
            "ending": "thanks",
            "refused": {},
        },
    ]
    assert not Interview.objects.exists()


@pytest.mark.parametrize(
    ("change", "last", "refused"),
    [
        ({"pain": 47}, "pain", {"pain": "It must be from 0 to 10."}),
        ({"pain": None}, "pain", {}),
        ({"sleep": "Rarely"}, "sleep", {"sleep": "“Rarely” is not one of the options."}),
        (
            {"allergies": ["Nuts", "none"]},
            "allergies",
            {"allergies": "“None of these” cannot go with any other option."},
        ),
        ({"medicines": [{}]}, "medicines[0].name", {}),
        (
            {"medicines": "Aspirin"},
            "allergies",
            {"medicines": "This must be a list of objects, one for each entry."},
        ),
        ({"medicines": [{"name": "A"}] * 4}, "medicines[2].name", {"medicines": "There can be up to 3."}),
    ],
)
def test_a_walk_stops_at_a_refused_value_or_a_required_question_with_none(simulate, change, last, refused):
    [result], _ = simulate([ADULT | change])

    assert (result["asked"][-1], result["refused"], result["ending"]) == (last, refused, None)


def test_zero_and_false_are_values():
    spec = journey(ask("a", "number"), ask("b", "yes_no"), ask("c", required=False), ask("d"))

    assert play(spec, a=0, b=False)["asked"] == ["a", "b", "c", "d"]


def test_a_key_that_the_journey_lacks_is_named(simulate):
    assert "ignored: agee" in simulate([{"agee": 1, "patient_id": "7", "risk": 3}])[1]


def test_a_file_of_another_shape_or_an_unknown_journey_is_refused(simulate):
    with pytest.raises(CommandError, match="must be a list of objects"):
        simulate({"age": 1})
    with pytest.raises(CommandError, match="no journey 'other'"):
        simulate([], slug="other")
