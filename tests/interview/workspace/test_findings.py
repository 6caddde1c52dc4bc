from datetime import timedelta
from decimal import Decimal

from django.db.models import F
from django.db.models.functions import Now

from chat.interview.models import Interview
from chat.interview.respondent import commands
from chat.models import Account
from tests.interview.questions import BUDGET, KIND
from tests.interview.workspace import clinic
from tests.support.sheets import ask

FINDINGS = "/manage/test/findings/"


def charts(operator, **query):
    return {chart.field.name: chart for chart in operator.get(FINDINGS, **query).context["charts"]}


def counted(chart):
    return {bar.label: bar.amount for bar in chart.bars if bar.amount}


def test_each_kind_of_value_has_a_chart_that_suits_it(operator, ids):
    found = charts(operator)
    assert [chart.field.chart for chart in found.values()] == [
        "latest",
        *["histogram"] * 2,
        "bars",
        "nps",
        *["histogram"] * 2,
        "bars",
    ]
    assert [words for _id, words in found["name"].extra] == ["Di", "=Zoë", "Ærø <b>", "José"]
    assert counted(found["age"]) == {"5 – 9": 1, "40 – 44": 1}
    assert found["born"].figures["Lowest"] == "4 Mar 1985"
    assert (found["hurts"].total, counted(found["hurts"])) == (3, {"Back": 1, "Lower Back": 1, "Knee": 2})
    assert found["nps"].figures == {"Net Promoter Score": "+33", "Median": "9", "Average": "7.33"}
    assert counted(found["risk"]) == {"6 – 7": 1, "18 – 19": 1, "20 – 21": 1}
    assert (found["pills.dose"].total, counted(found["(ending)"])) == (3, {"We are sorry.": 1})


def test_everything_is_under_the_inboxs_filters(operator, ids):
    page = operator.get(FINDINGS, where="hurts:is:Knee").context
    assert (page["statistics"].started, sum(day.started for day in page["days"])) == (2, 2)
    found = charts(operator, where="hurts:is:Knee")
    assert (found["nps"].figures["Net Promoter Score"], found["risk"].total, len(found["name"].extra)) == (
        "+100",
        2,
        2,
    )
    assert "No interview passes" in operator.get(FINDINGS, q="nobody").text


def test_drop_off_and_time_by_question(operator, ids):
    Interview.objects.exclude(completed_at=None).update(completed_at=F("started_at") + timedelta(seconds=90))
    for interview in Interview.objects.all():
        for key, seconds in [("name", 10), ("age", 40)]:
            interview.answers.filter(key=key).update(
                source="typed", recorded_at=interview.started_at + timedelta(seconds=seconds)
            )
    page = operator.get(FINDINGS).context
    steps = {bar.label: (bar.amount, seconds) for bar, seconds in page["steps"]}
    assert (steps["Name"][1], steps["Age"][1], steps["Born"][1], page["median"]) == (10, 30, None, 90)
    assert sum(amount for amount, _seconds in steps.values()) == 1


def test_an_answer_that_no_longer_applies_is_not_counted(operator, start_journey):
    talk = start_journey(KIND, {**BUDGET, "when": {"key": "kind", "is": "Retail"}})
    talk.tap("Retail")
    assert [bar.label for bar, _seconds in operator.get(FINDINGS).context["steps"] if bar.amount] == [
        "Budget"
    ]
    talk.tap("Over $1,000")
    commands.correct_as_staff(talk.id, key="kind", text="Agency")
    assert [counted(chart) for chart in charts(operator).values()] == [{"Agency": 1}, {}]


def test_a_removed_option_keeps_its_label(operator, ids):
    clinic.publish([{**clinic.QUESTIONS[3], "options": [{"value": "Knee", "label": "Knees"}]}])
    assert counted(charts(operator)["hurts"]) == {"Knees": 2, "Back": 1, "Lower Back": 1}


def test_the_months_cost_is_never_zero_for_an_unknown_price(operator, ids):
    Interview.objects.update(started_at=Now())
    Account.objects.create(
        scope="interview", key="a", day="0001-01-01", conversation_id=ids[0], cost=Decimal("0.4")
    )
    page = operator.get("/manage/test/settings/").text
    assert "$0.40" in page and "$0.100" in page
    Account.objects.update(unpriced_tokens=1)
    page = operator.get("/manage/test/settings/").text
    assert "Unpriced" in page and "$0." not in page


def test_a_grid_with_long_rows_is_counted_and_filtered(operator, start_journey):
    rows = [f"{'Щ' * 60} {number}" for number in range(10)]
    talk = start_journey(ask("grid", "matrix", rows=rows, options=["Yes", "No"]))
    commands.correct_as_staff(talk.id, key="grid", text="; ".join(f"{row}: No" for row in rows))
    [(_label, bars), *_] = charts(operator, where=f"grid:is:{rows[0]}: No")["grid"].extra
    assert [bar.amount for bar in bars] == [0, 1]
