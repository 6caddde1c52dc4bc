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


def bars(card):
    return {bar["label"]: bar["count"] for bar in card["bars"]}


def table(card):
    return {row["label"]: dict(zip(card["columns"], row["cells"], strict=True)) for row in card["rows"]}


def said(card):
    return [quote["said"] for quote in card["quotes"]]


def test_a_count_links_to_the_same_people_in_the_inbox(call, viewer):
    card = call("count_interviews", where=where("hurts", "is", "knee"))

    assert card["figures"][:2] == [["Started", "2"], ["Completed", "2 (100%)"]]
    assert card["conditions"] == ["Hurts includes Knee"]
    inbox = viewer.get(card["url"]).text
    assert ["José" in inbox, "Zoë" in inbox, "Ærø" in inbox] == [True, True, False]


def test_a_count_by_day_keeps_to_its_dates(call):
    card = call("count_interviews", over="day", since=str(timezone.localdate() - timedelta(days=400)))

    assert sum(int(row["cells"][0]) for row in card["rows"]) == 4
    assert len(card["rows"]) == 4


@pytest.mark.parametrize("period", ["week", "month"])
def test_periods_count_each_interview_once_and_are_bounded(call, period):
    clinic.interview("Old", days_ago=900)

    rows = call("count_interviews", over=period)["rows"]

    assert (len(rows), sum(int(row["cells"][0]) for row in rows)) == (12, 4)


def test_a_choice_is_counted_and_each_bar_links_to_its_people(call, viewer):
    card = call("break_down", question="hurts")

    assert bars(card) == {"Back": 1, "Lower Back": 1, "Knee": 2}
    assert "Ærø" in viewer.get(card["bars"][1]["url"]).text


def test_a_number_has_its_statistics(call):
    figures = dict(call("break_down", question="risk")["figures"])

    assert figures == {"Answers": "3", "Median": "18", "Average": "14.67", "Lowest": "6", "Highest": "20"}


def test_a_scale_is_compared_by_a_choice(call):
    rows = table(call("break_down", question="nps", by="hurts"))

    assert {label: row["Average"] for label, row in rows.items()} == {
        "Back": "10",
        "Lower Back": "3",
        "Knee": "9.50",
    }


def test_a_choice_is_compared_by_a_scale(call):
    rows = table(call("break_down", question="hurts", by="nps"))

    assert rows["10"] == {"Answers": "1", "Back": "1 (100%)", "Lower Back": "0 (0%)", "Knee": "1 (100%)"}


def test_a_question_is_followed_over_time(call):
    rows = table(call("break_down", question="nps", over="day"))

    assert [row["Median"] for row in rows.values()] == ["10", "3", "9", "—"]


def test_a_grid_is_a_table(call):
    clinic.publish(
        [sheets.ask("name"), sheets.ask("visit", "matrix", rows=["Food", "Bed"], options=["Bad", "Good"])]
    )
    clinic.interview("Al", visit="Food: Good, Bed: Bad")

    assert table(call("break_down", question="visit"))["Food"] == {"Bad": "0 (0%)", "Good": "1 (100%)"}


def test_drop_off(call):
    card = call("drop_off")

    assert (dict(card["figures"])["Not finished"], sum(bars(card).values())) == ("1 (25%)", 1)


def test_a_search_quotes_people_and_logs_whose_words_were_read(call, ids, viewer):
    card = call("read_answers", words="jose")

    assert said(card) == ["José"]
    assert "José" in viewer.get(card["quotes"][0]["url"]).text
    entry = Activity.objects.get(what="Through Ask your results.")
    assert (entry.interview_id, entry.username) == (ids[0], viewer.user.username)


def test_a_reading_is_bounded_and_paged(call, monkeypatch):
    monkeypatch.setattr(reading, "MAX_QUOTES", 2)
    monkeypatch.setattr(reading, "MAX_QUOTED_ANSWER_LENGTH", 4)

    card = call("read_answers", question="name", skip=1)

    assert (said(card), card["figures"]) == (["=Zoë", "Ærø…"], [["Answers found", "4"]])


def test_one_interview_is_read_but_not_another_journeys(call, ids):
    journeys.publish({"slug": "other", "title": "Other", "questions": [sheets.ask("name")]})
    other = journeys.start("other", prefill={"name": "Stranger"})

    assert {"José", "41", "20"} <= set(said(call("read_one_interview", id=str(ids[0]))))
    assert call("read_one_interview", id=str(other.id)) == "This journey has no interview with that id."
    assert said(call("read_answers", words="stranger")) == []


def test_the_questions_are_listed_as_they_are_now(ask, claude):
    talk = ask("Hello.")
    clinic.publish([*clinic.QUESTIONS[:4], {"key": "added", "question": "What else?"}])
    claude.add(ToolUse("list_questions"), ToolUse("list_questions", {"question": "hurts", "skip": 2}), "So.")

    talk.say("And now?")

    assert '"key": "added", "name": "Added", "question": "What else?"' in talk.calls[0].for_model
    assert '"options": {"Knee": "Knee", "": "Other"}' in talk.calls[1].for_model


@pytest.mark.parametrize(
    ("tool", "arguments", "error"),
    [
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
    ],
)
def test_a_mistaken_call_is_an_error_and_not_a_wrong_figure(call, tool, arguments, error):
    assert error in call(tool, **arguments)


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
