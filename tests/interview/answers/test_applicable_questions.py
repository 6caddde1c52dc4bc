import pytest

from chat.interview.answers.applicable_questions import Sheet
from chat.interview.models import Answer, Question


@pytest.mark.parametrize(
    ("test", "value", "applies"),
    [
        ({}, "anything", True),
        ({"is": ["retail"]}, "Retail", True),
        ({"is": ["Search"]}, ["Print", "Search"], True),
        ({"is": [True]}, False, False),
        ({"is": [3]}, 3, True),
        ({"is_not": ["Retail"]}, {"other": "Charity"}, True),
        ({"at_least": 10}, 10, True),
        ({"at_least": 1000}, {"min": None, "max": "5000", "currency": None}, False),
        ({"at_most": 5000}, {"min": "1000", "max": None, "currency": None}, False),
        ({"at_least": 1, "at_most": 5000}, {"amount": "5000", "currency": "USD"}, True),
    ],
)
def test_a_condition_is_tested_against_the_earlier_answer(test, value, applies):
    questions = [Question(key="a"), Question(key="b", when={"key": "a", **test})]
    sheet = Sheet(questions, {"a": Answer(key="a", state="answered", value=value)})
    assert bool(sheet.applicable("b")) is applies


def test_a_question_does_not_apply_once_the_one_that_it_hangs_on_has_ceased_to():
    questions = [
        Question(key="a"),
        Question(key="b", when={"key": "a"}),
        Question(key="c", when={"key": "b"}),
    ]
    sheet = Sheet(
        questions, {"a": Answer(key="a", state="skipped"), "b": Answer(key="b", state="answered", value=1)}
    )
    assert [row.question.key for row in sheet.rows] == ["a"]
    assert sheet.is_complete
