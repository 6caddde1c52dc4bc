import random
from contextlib import suppress
from datetime import date

import pytest

from chat.conversations import Refusal
from chat.interview.definitions.importers import workbooks
from chat.interview.definitions.importers.formats import read_form
from chat.interview.definitions.importers.xlsform.languages import code_of
from chat.interview.definitions.validation import in_language
from tests.interview.definitions.xlsform.forms import imported, item, play, row, table, xls, xlsx

UNTIDY = {
    " Survey": [
        ["Our census"],
        [],
        [" Type ", "NAME", None, "Label", "bind::Required", "Default"],
        ["Select One  Sizes ", " size ", None, "Size?\xa0", True, 2.0],
        [],
        ["DATE", "moved", None, "When?", "No", date(2020, 5, 17)],
        ["integer", "rooms", None, 12, "YES", " 3 "],
    ],
    "CHOICES": [["list name", "name", "label"], ["sizes", 1, "Small"], [], ["sizes ", "2", "Large"]],
}


@pytest.mark.parametrize("write", [xlsx, xls])
def test_an_untidy_workbook_is_read_in_either_format(write):
    spec, losses = read_form(write(UNTIDY))

    assert losses == []
    assert [(one.key, one.question, one.required, one.default) for one in spec.questions] == [
        ("size", "Size?", True, "2"),
        ("moved", "When?", False, "2020-05-17"),
        ("rooms", "12", True, 3),
    ]
    assert [option.value for option in item(spec, "size").options] == ["1", "2"]


def test_each_type_has_its_counterpart():
    spec, losses = imported(
        row("start", "start"),
        row("text", "story", appearance="multiline"),
        row("range", "stars", parameters="start=1 end=5", appearance="rating"),
        row("range", "dose", parameters="start=0;end=2;step=0.5"),
        row("rank pets", "order"),
        row("image", "photo"),
        row("acknowledge", "agreed"),
        row("note", "thanks", "<span style='color:red'>**Thanks**</span> for ${stars} {stars}"),
        row("hidden", "clinic"),
    )

    assert losses == []
    assert " ".join(one.type for one in spec.questions) == "long_text scale number ranking file choice notice"
    assert item(spec, "thanks").text == "**Thanks** for {stars} {{stars}}"
    assert spec.hidden == ["clinic"]
    assert [bool(play(spec, dose=dose)["refused"]) for dose in (1.5, 1.2)] == [False, True]


def test_a_name_that_cannot_be_read_is_only_the_source_id():
    spec, _losses = imported(row("text", "_a.1", "What is your village?"), row("text", "HH_size"))

    assert [(one.key, one.source_id) for one in spec.questions] == [
        ("village", "_a.1"),
        ("HH_size", "HH_size"),
    ]


@pytest.mark.parametrize(
    ("cells", "loss"),
    [
        ({"type": "geopoint"}, "typed"),
        ({"type": "audio"}, "nothing like"),
        ({"type": "select_one_from_file towns.csv"}, "towns.csv"),
        ({"type": "integer", "default": "many"}, "default is left out"),
        ({"type": "date", "default": "today()"}, "fixed value"),
        ({"required": "${age} > 1"}, "optional"),
        ({"media::image": "a.png"}, "image"),
        ({"hint": "${later}"}, "not answered by then"),
    ],
)
def test_a_loss_is_named_by_its_question(cells, loss):
    _spec, [found] = imported(row("integer", "age"), row("text", "it") | cells, row("text", "later"))

    assert found.startswith("“It” (it): ")
    assert loss in found


def test_a_repeat_with_a_count_from_an_answer_asks_for_another():
    spec, [loss] = imported(
        row("integer", "size"),
        row("begin repeat", "people", repeat_count="${size}"),
        row("text", "who"),
        row("end repeat"),
    )

    assert "number of entries" in loss
    assert play(spec, size=0)["asked"] == ["size"]
    assert play(spec, size=1, people=[{"who": "Ann"}])["asked"] == ["size", "people[0].who"]


def test_groups_that_are_too_deep_are_dissolved_and_keep_their_conditions():
    groups = [row("begin group", f"level_{depth}", relevant=f"${{age}} > {depth}") for depth in range(8)]
    spec, losses = imported(row("integer", "age"), *groups, row("text", "job"), *[row("end group")] * 8)

    assert losses == []
    assert [len(play(spec, age=age)["asked"]) for age in (7, 8)] == [1, 2]


def test_kobos_rankings_and_matrices_become_groups():
    spec, losses = imported(
        row("begin_rank", "best", **{"kobo--rank-items": "pets"}),
        row("rank__level", "first"),
        row("rank__level", "second"),
        row("end_rank"),
        row("begin_kobomatrix", "grid", **{"kobo--matrix_list": "yn"}),
        row("integer", "votes"),
        row("end_kobomatrix"),
    )

    assert losses == []
    assert play(spec)["asked"] == ["first", "second", "grid_yes_votes", "grid_no_votes"]
    assert "second" in play(spec, first="cat", second="cat")["refused"]


def test_words_are_kept_in_each_language():
    spec, losses = imported(
        {
            "type": "select_one yn",
            "name": "well",
            "label::English (en)": "Well?",
            "label:: French": "Ça va ?",
        },
        choices=[{"list_name": "yn", "name": "y", "label::English (en)": "Yes", "label::French": "Oui"}],
        default_language="french",
    )

    assert (spec.language, spec.languages, losses) == ("fr", ["en"], [])
    assert item(spec, "well").labels == ["Oui"]
    assert item(in_language(spec, "en"), "well").question == "Well?"


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("Español", "es"),
        ("anglais", "en"),
        ("Português (pt-BR)", "pt-br"),
        ("Swahili(swa)", "sw"),
        ("FR", "fr"),
    ],
)
def test_a_language_is_known_by_its_name_or_its_code(name, code):
    assert code_of(name) == code


@pytest.mark.parametrize(
    ("sheets", "cause"),
    [
        ({"People": [["email"], ["a@example.org"]]}, "not an XLSForm.*People"),
        ({"survey": table([row("begin group", "home"), row("text", "town")])}, "row 2.*never ends"),
        ({"survey": table([row("text", "town"), row("end group")])}, "Row 3"),
        ({"survey": [["type", "label", "Label"], ["text", "A", "B"]]}, "two columns “label”"),
        ({"survey": table([row("audio", "song")])}, "Nothing in the form can be asked"),
    ],
)
def test_a_broken_form_is_refused_with_the_cause(sheets, cause):
    with pytest.raises(Refusal, match=cause):
        read_form(xlsx(sheets))


@pytest.mark.parametrize(
    ("limit", "cause"),
    [
        ("MAX_WORKBOOK_BYTES", "has more than 3 bytes"),
        ("MAX_UNPACKED_BYTES", "unpacks to more"),
        ("MAX_WORKBOOK_ROWS", "3 rows"),
        ("MAX_WORKBOOK_CELLS", "3 cells"),
    ],
)
def test_a_workbook_past_a_limit_is_refused(monkeypatch, limit, cause):
    monkeypatch.setattr(workbooks, limit, 3)

    with pytest.raises(Refusal, match=cause):
        workbooks.read_workbook(xlsx(UNTIDY))


@pytest.mark.parametrize("write", [xlsx, xls])
def test_a_file_that_is_cut_short_is_refused(write):
    with pytest.raises(Refusal, match="damaged"):
        read_form(write(UNTIDY)[:900])


TYPES = "text,integer,date,time,dateTime,range,note,calculate,hidden,rank few,select_multiple pets or_other"
VALUES = [
    "${a}",
    "${b}",
    "${c}",
    "${d}",
    ".",
    "name",
    "''",
    "'cat'",
    "1",
    "-0.5",
    "9" * 30,
    "now()",
    "true()",
]
SHAPES = (
    "# = #,# < #,# or #,# - #,# div #,# mod #,if(#, #, #),selected(#, #),sum(#),date(#),int(#),regex(#, #),"
    "substr(#, #),pow(#, #),round(#, #),selected-at(#, #),concat(#),format-date(#, '%Y'),position(..),#,#"
).replace(", ", ";")
COLUMNS = ["relevant", "constraint", "calculation", "choice_filter", "default", "repeat_count", "hint"]


def any_xpath(chance, depth=2):
    if not depth:
        return chance.choice(VALUES)
    first, *rest = chance.choice(SHAPES.split(",")).replace(";", ",").split("#")
    return first + "".join(any_xpath(chance, chance.randrange(depth)) + part for part in rest)


def any_form(chance):
    def cells():
        return {column: any_xpath(chance) for column in chance.sample(COLUMNS, 3)}

    rows = [row(chance.choice(TYPES.split(",")), name, **cells()) for name in "abcd"]
    kind = chance.choice(["group", "repeat"])
    return [rows[0], row(f"begin {kind}", "e", **cells()), *rows[1:3], row(f"end {kind}"), rows[3]]


def test_any_form_is_imported_and_can_be_played_or_is_refused():
    chance, played = random.Random(18), 0
    for _attempt in range(60):
        with suppress(Refusal):
            play(imported(*any_form(chance))[0], a=3, b="2027-01-01", c=["cat"])
            played += 1

    assert played > 55


def test_a_question_that_has_lost_its_condition_can_be_skipped():
    spec, _losses = imported(row("text", "job", "Job", relevant="random() < 0.5", required="yes"))
    assert not item(spec, "job").required


def test_a_column_with_no_language_is_kept_beside_an_english_one():
    spec, _losses = imported(row("text", "job", "Métier", **{"label::English (en)": "Job"}))
    assert [item(one, "job").question for one in (spec, in_language(spec, "en"))] == ["Métier", "Job"]
