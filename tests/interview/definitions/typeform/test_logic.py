"""How jumps and calculations read once they are imported. `test_same_routing` shows that they are right."""

from chat.interview.expressions.syntax import MAX_EXPRESSION_LENGTH
from tests.interview.definitions.typeform.parts import (
    calculate,
    choices,
    compare,
    ending,
    field,
    imported,
    jump,
    picked,
    required,
    rules,
)
from tests.support.sheets import SKIPPED, play, sheet

SMOKES = compare("smokes", "is", True)


def test_a_simple_branch_names_its_answer_and_what_every_route_passes_has_no_condition():
    journey = imported(
        required("smokes", "yes_no"),
        field("what", "multiple_choice", choices=choices("Pipe", "Cigars"), allow_multiple_selection=True),
        field("brand"),
        field("years"),
        field("last"),
        logic=[
            rules("smokes", jump("what", SMOKES), jump("last")),
            rules("what", jump("brand", picked("what", "cigars")), jump("years")),
        ],
    )

    assert journey.conditions == {
        "what": "{smokes} = true",
        "brand": "contains({what}, 'cigars')",
        "years": "{smokes} = true",
    }


def test_a_jump_does_not_rule_out_the_earlier_ones_that_cannot_match_with_it():
    journey = imported(
        required("pet", "dropdown", choices=choices("Cat", "Dog", "Fish")),
        *map(field, ["cat", "dog", "last"]),
        logic=[
            rules("pet", jump("cat", picked("pet", "cat")), jump("dog", picked("pet", "dog")), jump("last")),
            rules("cat", jump("last")),
        ],
    )

    assert journey.conditions == {"cat": "{pet} = 'cat'", "dog": "{pet} = 'dog'"}


def test_someone_who_declines_a_required_question_still_takes_one_of_its_branches():
    journey = imported(
        required("smokes", "yes_no"),
        *map(field, ["never", "since", "why_not"]),
        logic=[
            rules("smokes", jump("since", SMOKES), jump("why_not", compare("smokes", "is", False))),
            rules("since", jump("default_tys", to="thankyou")),
        ],
    )

    assert journey.conditions["never"] == "false"
    assert [row.path for row in sheet(journey.spec, {"smokes": SKIPPED}).rows] == ["smokes", "why_not"]


def test_a_group_that_is_skipped_whole_has_the_condition_and_its_fields_have_none():
    journey = imported(
        field("smokes", "yes_no"),
        field("habit", "group", fields=[field("what"), field("years")]),
        field("last"),
        logic=[rules("smokes", jump("habit", SMOKES), jump("last"))],
    )

    assert journey.conditions == {"habit": "{smokes} = true"}


def test_a_jump_backwards_that_makes_no_loop_changes_the_order():
    journey = imported(
        *map(field, ["one", "three", "two", "four"]),
        logic=[rules("one", jump("two")), rules("two", jump("three")), rules("three", jump("four"))],
    )

    assert ([*journey.items], journey.conditions, journey.losses) == (["one", "two", "three", "four"], {}, [])


def test_a_loop_is_named_and_the_route_goes_on():
    journey = imported(
        field("name"),
        field("sure", "yes_no"),
        field("last"),
        logic=[rules("sure", jump("name", compare("sure", "is", False)))],
    )

    assert journey.losses == [
        "“Sure?” (sure): It can lead back to “Name?” (name). A journey has no loops, so it goes on instead."
    ]
    assert play(journey.spec, sure=False)["asked"] == ["name", "sure", "last"]


def test_a_test_of_a_later_answer_is_a_constant():
    journey = imported(
        *map(field, ["one", "two", "three", "four"]),
        logic=[
            rules("one", jump("three", compare("four", "equal", "x"))),
            rules("two", jump("four", compare("four", "not_equal", "x"))),
        ],
    )

    assert (journey.conditions, journey.losses) == ({"three": "false"}, [])


def test_a_score_is_one_sum_and_the_endings_test_it_by_name():
    journey = imported(
        field("smokes", "yes_no"),
        field("age", "number"),
        thankyou_screens=[ending("low"), ending("high"), ending("default_tys")],
        variables={"score": 0},
        logic=[
            rules("smokes", calculate("add", 2, SMOKES)),
            rules(
                "age",
                jump("high", compare("score", "greater_than", 1, "variable"), "thankyou"),
                calculate("subtract", 1, compare("age", "lower_than", 30)),
            ),
        ],
    )

    assert [*journey.items] == ["smokes", "age", "score", "high", "low"]
    assert journey.items["score"].value == "if({smokes} = true, 2, 0) + if({age} < 30, -1, 0)"
    assert journey.conditions == {"high": "{score} > 1"}


def test_a_rule_can_ask_whether_a_field_was_answered():
    answered = {"op": "answered", "vars": [{"type": "field", "value": "name"}]}

    journey = imported(*map(field, ["name", "why", "last"]), logic=[rules("name", jump("last", answered))])

    assert journey.conditions == {"why": "not answered({name})"}


def test_a_quiz_ends_with_the_outcome_that_its_rules_pick():
    outcomes = [{"ref": f"is-{ref}", "thankyou_screen_ref": ref} for ref in ("calm", "keen")]
    journey = imported(
        field("smokes", "yes_no"),
        thankyou_screens=[ending("calm"), ending("keen")],
        outcome={"variable": "winner", "choices": outcomes},
        logic=[rules("smokes", calculate("set", "is-keen", SMOKES, "winner"), jump("winner", to="outcome"))],
    )

    assert [play(journey.spec, smokes=answer)["ending"] for answer in (True, False)] == ["keen", "calm"]
    assert journey.losses == []


def test_a_thousand_questions_with_jumps_and_scores_stay_within_every_limit():
    refs = [f"question_number_{n}" for n in range(1000)]
    logic = [
        rules(
            ref,
            calculate("add", 1, compare(ref, "greater_than", 2)),
            jump("out", compare(ref, "equal", 9), "thankyou"),
            jump(refs[min(n + 3, 999)], compare(ref, "lower_than", 2)),
        )
        for n, ref in enumerate(refs[:-1])
    ]

    journey = imported(
        *[field(ref, "number") for ref in refs], thankyou_screens=[ending("done"), ending("out")], logic=logic
    )

    assert max(map(len, journey.conditions.values())) < MAX_EXPRESSION_LENGTH
    result = play(journey.spec, **dict.fromkeys(refs, 3) | {refs[0]: 1, refs[900]: 9})
    assert (len(result["asked"]), result["computed"], result["ending"]) == (899, {"score": 898}, "out")


def test_a_dropdown_can_have_a_jump_for_each_of_hundreds_of_choices():
    towns = [f"town{n}" for n in range(1100)]

    journey = imported(
        field("town", "dropdown", choices=choices(*towns)),
        thankyou_screens=[ending("elsewhere"), *map(ending, towns)],
        logic=[rules("town", *[jump(town, picked("town", town), "thankyou") for town in towns])],
    )

    assert journey.conditions["town1099"] == "{town} = 'town1099'"


def test_a_rule_on_a_choices_words_tests_the_persons_own_words_too():
    journey = imported(
        field("pet", "multiple_choice", choices=choices("Cat", "Dog"), allow_other_choice=True),
        *map(field, ["more", "last"]),
        logic=[rules("pet", jump("last", compare("pet", "contains", "cat")))],
    )

    answers = ["Cat", {"other": "Bobcat"}, "Dog"]
    assert ["more" in play(journey.spec, pet=answer)["asked"] for answer in answers] == [False, False, True]


def test_a_score_that_is_written_in_quotes_is_still_a_number():
    journey = imported(
        field("name"), variables={"score": "1"}, logic=[rules("name", calculate("add", "2.5"))]
    )

    assert play(journey.spec)["computed"] == {"score": 3.5}
