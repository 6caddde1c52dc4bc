from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from chat.interview import journeys
from chat.interview.models import Activity
from chat.interview.workspace.asking import counting, reading, tools
from chat.testing import ToolUse
from tests.interview.workspace import clinic
from tests.interview.workspace.asking.conftest import where
from tests.support import sheets


def bars(box):
    return {bar["label"]: bar["count"] for bar in box["bars"]}


def table(box):
    return {row["label"]: dict(zip(box["columns"], row["cells"], strict=True)) for row in box["rows"]}


def said(box):
    return [quote["said"] for quote in box["quotes"]]


def test_counts_link_to_the_same_people_in_the_inbox(ids, call_each, viewer):
    count, choice, drop_off = call_each(
        ToolUse("count_interviews", {"where": where("hurts", "is", "knee")}),
        ToolUse("break_down", {"question": "hurts"}),
        ToolUse("drop_off"),
    )

    assert count["figures"][:2] == [["Started", "2"], ["Completed", "2 (100%)"]]
    assert count["conditions"] == ["Hurts includes Knee"]
    inbox = viewer.get(count["url"]).text
    assert ["José" in inbox, "Zoë" in inbox, "Ærø" in inbox] == [True, True, False]
    assert bars(choice) == {"Back": 1, "Lower Back": 1, "Knee": 2}
    assert "Ærø" in viewer.get(choice["bars"][1]["url"]).text
    assert (dict(drop_off["figures"])["Not finished"], sum(bars(drop_off).values())) == ("1 (25%)", 1)


def test_periods_count_each_interview_once_keep_to_their_dates_and_are_bounded(call, call_each):
    for days_ago in (3, 2, 1, 0):
        clinic.interview("Al", days_ago=days_ago)
    boxes = [call("count_interviews", over="day", since=str(timezone.localdate() - timedelta(days=400)))]
    clinic.interview("Old", days_ago=900)

    boxes += call_each(*(ToolUse("count_interviews", {"over": period}) for period in ("week", "month")))

    counts = [[int(row["cells"][0]) for row in box["rows"]] for box in boxes]
    assert [(len(each), sum(each)) for each in counts] == [(4, 4), (12, 4), (12, 4)]


def test_answers_have_statistics_and_are_compared_by_group_and_over_time(ids, call_each):
    number, scale_by_choice, choice_by_scale, by_day = call_each(
        ToolUse("break_down", {"question": "risk"}),
        ToolUse("break_down", {"question": "nps", "by": "hurts"}),
        ToolUse("break_down", {"question": "hurts", "by": "nps"}),
        ToolUse("break_down", {"question": "nps", "over": "day"}),
    )

    figures = dict(number["figures"])
    assert figures == {"Answers": "3", "Median": "18", "Average": "14.67", "Lowest": "6", "Highest": "20"}
    averages = {label: row["Average"] for label, row in table(scale_by_choice).items()}
    assert averages == {"Back": "10", "Lower Back": "3", "Knee": "9.50"}
    tens = table(choice_by_scale)["10"]
    assert tens == {"Answers": "1", "Back": "1 (100%)", "Lower Back": "0 (0%)", "Knee": "1 (100%)"}
    assert [row["Median"] for row in table(by_day).values()] == ["10", "3", "9", "—"]


def test_a_grid_is_a_table(call):
    clinic.publish(
        [sheets.ask("name"), sheets.ask("visit", "matrix", rows=["Food", "Bed"], options=["Bad", "Good"])]
    )
    clinic.interview("Al", visit="Food: Good, Bed: Bad")

    assert table(call("break_down", question="visit"))["Food"] == {"Bad": "0 (0%)", "Good": "1 (100%)"}


def test_a_search_quotes_people_and_logs_whose_words_were_read(call, viewer):
    ids = [clinic.interview(name) for name in ("José", "Di")]

    box = call("read_answers", words="jose")

    assert said(box) == ["José"]
    assert "José" in viewer.get(box["quotes"][0]["url"]).text
    entry = Activity.objects.get(what="Through Ask your results.")
    assert (entry.interview_id, entry.username) == (ids[0], viewer.user.username)


def test_a_reading_is_bounded_and_paged(call, monkeypatch):
    for name in ("José", "Ærø <b>", "=Zoë", "Di"):
        clinic.interview(name)
    monkeypatch.setattr(reading, "MAX_QUOTES", 2)
    monkeypatch.setattr(reading, "MAX_QUOTED_ANSWER_LENGTH", 4)

    box = call("read_answers", question="name", skip=1)

    assert (said(box), box["figures"]) == (["=Zoë", "Ærø…"], [["Answers found", "4"]])


def test_one_interview_is_read_but_not_another_journeys(call):
    person = clinic.interview("José", **clinic.PEOPLE["José"])
    journeys.publish({"slug": "other", "title": "Other", "questions": [sheets.ask("name")]})
    other = journeys.start("other", prefill={"name": "Stranger"})

    assert {"José", "41", "20"} <= set(said(call("read_one_interview", id=str(person))))
    assert call("read_one_interview", id=str(other.id)) == "This journey has no interview with that id."
    assert said(call("read_answers", words="stranger")) == []


def test_the_questions_are_listed_as_they_are_now(ask, claude):
    talk = ask("Hello.")
    clinic.publish([*clinic.QUESTIONS[:4], {"key": "added", "question": "What else?"}])
    claude.add(ToolUse("list_questions"), ToolUse("list_questions", {"question": "hurts", "skip": 2}), "So.")

    talk.say("And now?")

    assert '"key": "added", "name": "Added", "question": "What else?"' in talk.calls[0].for_model
    assert '"options": {"Knee": "Knee", "": "Other"}' in talk.calls[1].for_model


def test_a_mistaken_call_is_an_error_and_not_a_wrong_figure(call_each):
    mistakes = [
        ("count_interviews", {"where": where("hurts", "is", "Elbow")}, "no such option"),
        ("count_interviews", {"where": where("age", "has", "4")}, "The tests for age"),
        ("count_interviews", {"where": where("age", "lt", "old")}, "give a number"),
        ("count_interviews", {"where": where("age", "lt", "9") * 10}, "at most 9"),
        ("count_interviews", {"sql": "SELECT 1"}, "sql"),
        ("count_interviews", {"until": "0001-01-01", "over": "week"}, "until"),
        ("break_down", {"question": "name"}, "read_answers"),
        ("break_down", {"question": "nps", "by": "age"}, "with options"),
        ("break_down", {"question": "nps", "by": "hurts", "over": "day"}, "not both"),
        ("read_answers", {"words": "a " * 9}, "up to 8 words"),
    ]

    outputs = call_each(*(ToolUse(tool, arguments) for tool, arguments, _error in mistakes))

    for (_tool, _arguments, error), output in zip(mistakes, outputs, strict=True):
        assert error in output


@pytest.mark.parametrize("sleeps", [[30], [0.3] * 100])
def test_slow_queries_are_cut_off(call, monkeypatch, sleeps):
    def count_slowly(scope, request):
        with connection.cursor() as cursor:
            for seconds in sleeps:
                cursor.execute("SELECT pg_sleep(%s)", [seconds])

    monkeypatch.setattr(counting, "count", count_slowly)
    monkeypatch.setattr(tools, "MAX_QUERY_SECONDS", 1)
    monkeypatch.setattr(tools.count_interviews, "timeout", 1)

    assert call("count_interviews").startswith("That took too long.")
