from datetime import timedelta
from decimal import Decimal

import pytest
from django.db import connection
from django.db.models import F
from django.test.utils import CaptureQueriesContext

from chat.interview.models import Interview, Journey
from chat.interview.respondent import commands
from chat.interview.workspace.statistics import statistics_of
from chat.models import Account
from tests.interview.questions import BUDGET, CHANNELS, KIND, NAME
from tests.interview.workspace.conftest import page_of
from tests.web.views.people import signed_in

QUESTIONS = NAME, KIND, {**BUDGET, "when": {"key": "kind", "is": "Retail"}}, CHANNELS


@pytest.fixture
def talks(start_journey):
    done, halfway, idle = (start_journey(*QUESTIONS) for _ in range(3))
    done.say("Ærø <b>Foods</b>")
    done.tap("Retail")
    done.tap("Over $1,000")
    done.tap("Search", "Print", other="Radio")
    commands.confirm(done.visitor, done.id, revision=4)
    halfway.say("Apex")
    halfway.tap("Agency")
    return done, halfway, idle


@pytest.fixture
def journey(talks):
    return Journey.objects.get()


def test_the_inbox_lists_unfinished_interviews_too_and_narrows_them(operator, talks, journey):
    def found(**filters):
        page = operator.get(page_of(journey, "inbox/"), **filters).text
        return [number for number, talk in enumerate(talks) if str(talk.id) in page]

    assert found() == [0, 1, 2]
    assert found(q="ærø foods") == found(status="completed") == found(picked="channels:Print") == [0]
    assert (found(picked="kind:Agency"), found(until="2001-01-01"), found(since="2001-01-01")) == (
        [1],
        [],
        [0, 1, 2],
    )
    assert "Ærø &lt;b&gt;Foods" in operator.get(page_of(journey, "inbox/")).text


@pytest.mark.parametrize("page", ["inbox/", "dashboard/"])
def test_more_interviews_make_no_more_queries(operator, journey, start_journey, page):
    def queries():
        with CaptureQueriesContext(connection) as captured:
            assert operator.get(page_of(journey, page)).status_code == 200
        return len(captured)

    few = queries()
    for _ in range(3):
        start_journey(*QUESTIONS, {"key": "new", "question": "New?"}).say("Another")
    assert queries() == few <= 14


def test_the_dashboards_figures(talks, journey):
    Interview.objects.exclude(completed_at=None).update(completed_at=F("started_at") + timedelta(seconds=90))
    figures = statistics_of(journey, days=7)
    assert (figures.started, figures.completed, figures.median_time) == (3, 1, timedelta(seconds=90))
    assert sum(day.started for day in figures.days) == 3 and len(figures.days) == 7
    assert {bar.label: bar.amount for bar in figures.drop_off if bar.amount} == {
        "Company name": 1,
        "Channels": 1,
    }
    assert {q.key: {bar.label: bar.amount for bar in bars} for q, bars in figures.spreads} == {
        "kind": {"B2B SaaS": 0, "Retail": 1, "Agency": 1},
        "budget": {"Under $1,000": 0, "Over $1,000": 1},
        "channels": {"Search": 1, "Social, paid": 0, "Print": 1, "Other": 1},
    }


def test_an_answer_that_no_longer_applies_is_not_counted(talks, journey):
    commands.correct_as_staff(talks[0].id, key="kind", text="Agency")
    assert [sum(bar.amount for bar in bars) for _, bars in statistics_of(journey, days=7).spreads][:2] == [
        2,
        0,
    ]


def test_an_unknown_price_shows_as_unpriced_and_never_as_zero(operator, talks, journey):
    Account.objects.create(
        scope="interview", key="a", day="0001-01-01", conversation_id=talks[0].id, cost=Decimal("0.3")
    )
    assert "$0.100" in operator.get(page_of(journey, "dashboard/")).text
    Account.objects.update(unpriced_tokens=1)
    page = operator.get(page_of(journey, "dashboard/")).text
    assert "Unpriced" in page and "$0." not in page


def test_staff_correct_a_value_and_the_persons_words_stay_beside_it(operator, talks, journey):
    address = page_of(journey, f"inbox/{talks[0].id}/")
    unclear = operator.post(address, key="budget", text="$5k or €8k")
    assert unclear.status_code == 422 and "$5k or €8k</textarea>" in unclear.text
    operator.post(address, key="budget", text="2.5k usd")
    assert talks[0].answers["budget"] == {"amount": "2500", "currency": "USD"}
    page = operator.get(address).text
    assert "By staff" in page and "Before: <bdi>Over $1,000" in page


def test_the_transcript_and_corrections_need_permissions_of_their_own(talks, journey):
    address, viewer = page_of(journey, f"inbox/{talks[0].id}/"), signed_in("view_interview", is_staff=True)
    assert "Transcript" not in viewer.get(address).text
    assert viewer.post(address, key="name", text="Changed").status_code == 403
    assert "Transcript" in signed_in("view_interview", "view_conversation", is_staff=True).get(address).text
