"""Exports are read back by the rules in docs/reference/exports.md, so no two answers can be written alike."""

import csv
import io
import json
import random
import re

import pytest

from chat.interview.models import Answer, Interview
from chat.interview.outbound.exports import export_csv, export_json
from chat.models import Conversation, Setup
from tests.interview.workspace.conftest import everything
from tests.support.sheets import SKIPPED, ask
from tests.support.talk import publish_journey

pytestmark = pytest.mark.django_db

UNKNOWN = object()
WORDS = ["A", "B", "a", "A, B", "B,", "Skipped", "Don’t know", "=A", "'=A", "''=A", "'A", "-5", "'-5", "@"]
WORDS += ['json:"A"', "json:", '"A"', '["A"]', "1. A", "A, 2. B", "A\nB", '{"other": "A"}']
LABELS = [word for word in WORDS if word not in ("a", "A\nB")]


def store(questions, *answer_sets, **settings):
    """Publishes a version, and stores each set of values, by path, as an interview on it."""
    version = publish_journey(*questions, **{"format": 2, **settings})
    setup = Setup.objects.get_or_create(digest="test", defaults={"tools": []})[0]
    for values in answer_sets:
        interview = Interview.objects.create(
            conversation=Conversation.objects.create(agent="interviewer", setup=setup),
            version=version,
            journey=version.journey,
            started_on="2027-01-04",
            hidden={"ref": values["ref"]} if "ref" in values else {},
        )
        Answer.objects.bulk_create(answer(interview, path, values[path]) for path in values.keys() - {"ref"})


def answer(interview, path, value):
    state = "skipped" if value is SKIPPED else "unknown" if value is UNKNOWN else "answered"
    return Answer(interview=interview, key=path, state=state, value=value if state == "answered" else None)


def csv_rows():
    text = "".join(export_csv(everything()))
    return list(csv.DictReader(io.StringIO(text.removeprefix("\ufeff"), newline="")))


def json_answers():
    return [item["answers"] for item in json.loads("".join(export_json(everything())))]


def read_cell(cell, read_plain=str):
    if re.match(r"'+(\s*[=+\-@＝＋－＠]|[\t\r])", cell) and not re.fullmatch(r"'+-\d+(\.\d+)?", cell):
        cell = cell[1:]
    if cell in ("", "Skipped", "Don’t know"):
        return {"": None, "Skipped": SKIPPED, "Don’t know": UNKNOWN}[cell]
    return json.loads(cell.removeprefix("json:")) if cell.startswith("json:") else read_plain(cell)


@pytest.mark.parametrize("seed", range(4))
def test_whatever_is_in_an_answer_it_is_read_back_from_both_exports(seed):
    rng = random.Random(seed)
    values_by_label = {label: f"v{at}" for at, label in enumerate([*rng.sample(LABELS[2:], 8), "A", "B"])}
    options = [{"label": label, "value": value} for label, value in values_by_label.items()]
    values = list(values_by_label.values())

    def pick():
        return rng.choice(values) if rng.random() < 0.6 else {"other": rng.choice(WORDS)}

    def read_pick(text):
        return values_by_label.get(text, {"other": text})

    def read_list(text):
        return [read_pick(item) for item in text.split(", ")]

    makers = {
        "words": lambda: rng.choice(WORDS),
        "one": pick,
        "many": lambda: [pick() for _ in range(rng.randint(1, 3))],
        "order": lambda: rng.sample(values[:3], 3),
        "grid": lambda: {"row": rng.sample(values, rng.randint(1, 2))},
        "home": lambda: {"city": rng.choice(WORDS)},
    }
    readers = {
        "words": str,
        "one": read_pick,
        "many": read_list,
        "order": lambda text: [read_pick(item.partition(". ")[2]) for item in text.split(", ")],
        "grid.row": read_list,
        "home.city": str,
        "ref": str,
    }
    sets = []
    for _ in range(60):
        made = {key: rng.choice([make()] * 7 + [SKIPPED, UNKNOWN, None]) for key, make in makers.items()}
        made["ref"] = rng.choice([*WORDS, "", "\t", " =A", None])
        sets.append({key: value for key, value in made.items() if value is not None})
    questions = [
        ask("words"),
        ask("one", "choice", options=options),
        ask("many", "choice", options=options, multi=True),
        ask("order", "ranking", options=options[:3]),
        ask("grid", "matrix", rows=["row"], options=options, multi=True),
        ask("home", "address"),
    ]
    store(questions, *sets, hidden=["ref"])

    for stored, row, answers in zip(sets, csv_rows(), json_answers(), strict=True):
        for column, read_plain in readers.items():
            key, _, part = column.partition(".")
            value = stored.get(key)
            expected = value[part] if part and isinstance(value, dict) else value
            assert read_cell(row[column], read_plain) == expected
        states = {"skipped": SKIPPED, "unknown": UNKNOWN}
        assert {key: states.get(given["state"], given["value"]) for key, given in answers.items()} == stored


def test_ordinary_answers_are_written_as_the_first_release_wrote_them():
    questions = [
        ask("words"),
        ask("one", "choice", options=["Food, drink", "{x}"]),
        ask("many", "choice", options=["A", "B"], multi=True),
        ask("trade", "choice", options=["A", "B"], multi=True, suggest=True),
    ]
    store(
        questions,
        {"words": "'tis, so", "one": "Food, drink", "many": ["A", {"other": "C"}], "trade": ["Film", "Art"]},
        {"words": "=1", "one": {"other": "Hats, caps"}, "many": SKIPPED, "trade": UNKNOWN},
        {"words": "-5", "one": "{x}"},
        format=1,
    )

    assert [list(row.values())[-4:] for row in csv_rows()] == [
        ["'tis, so", "Food, drink", "A, C", "Film, Art"],
        ["'=1", "Hats, caps", "Skipped", "Don’t know"],
        ["-5", "{x}", "", ""],
    ]


def test_a_label_means_one_option_over_all_versions():
    def towns(**labels):
        return [ask("town", "choice", options=[{"value": v, "label": label} for v, label in labels.items()])]

    store(towns(uk="Perth", l="Leeds"), {"town": "uk"}, {"town": {"other": "York"}})
    store(towns(au="Perth", y="York"), {"town": "au"}, {"town": "y"})

    assert [row["town"] for row in csv_rows()] == ["Perth", 'json:{"other": "York"}', 'json:"au"', "York"]


def test_a_label_that_a_long_list_repeats_is_given_by_value():
    options = [{"value": number, "label": f"Town {number // 2}"} for number in range(1, 50)]
    store([ask("town", "choice", options=options)], {"town": 1}, {"town": 2}, {"town": 3})

    assert [row["town"] for row in csv_rows()] == ["Town 0", "json:2", "json:3"]


def test_labels_that_are_piped_alike_stay_apart():
    questions = [ask("a"), ask("b"), ask("best", "choice", options=["{a}", "{b}"])]
    store(questions, *({"a": "X", "b": "X", "best": best} for best in ["{a}", "{b}", {"other": "X"}]))

    assert [row["best"] for row in csv_rows()] == ["{a}", "{b}", "X"]


def test_skipped_and_unknown_differ_inside_a_repeat():
    questions = [ask("kids", "group", repeat={}, questions=[ask("age", "number", required=False)])]
    store(questions, *({"kids[0]": True, "kids[0].age": age, "kids[1]": False} for age in (SKIPPED, UNKNOWN)))

    expected = [[{"age": None}], [{"age": None, "(unknown)": ["age"]}]]
    assert [answers["kids"]["value"] for answers in json_answers()] == expected
    assert [json.loads(row["kids"]) for row in csv_rows()] == expected


def test_a_computed_copy_of_a_choice_keeps_other_apart():
    questions = [
        ask("one", "choice", options=["A", "B"]),
        {"key": "copy", "type": "computed", "value": "{one}"},
    ]
    store(questions, {"one": "A"}, {"one": {"other": "A"}})

    assert [answers["copy"]["value"] for answers in json_answers()] == ["A", {"other": "A"}]
    assert [read_cell(row["copy"]) for row in csv_rows()] == ["A", {"other": "A"}]


def test_no_two_columns_have_one_heading():
    store(
        [ask("id"), ask("answer", "matrix", rows=["id"], options=["A"])], {"id": "7", "answer": {"id": "A"}}
    )

    assert list(csv_rows()[0].items())[-2:] == [("answer.id", "7"), ("answer.answer.id", "A")]
