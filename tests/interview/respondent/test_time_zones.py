from datetime import UTC, datetime

import pytest
from django.utils import timezone

from chat.models import Conversation
from chat.testing import Prompt
from tests.support.interviewer import interviewer
from tests.support.talk import Talk, publish_journey
from tests.web.views.people import Person

DAY = {"key": "day", "type": "date", "question": "Which day?"}


@pytest.fixture(autouse=True)
def _late_in_the_morning(transactional_db, monkeypatch):
    """At this hour it is already the 17th in Kiribati, and still the 15th in American Samoa."""
    local = timezone.localtime
    moment = datetime(2027, 6, 16, 10, 30, tzinfo=UTC)
    monkeypatch.setattr(
        timezone, "localtime", lambda value=None, zone=None, **more: local(value or moment, zone, **more)
    )


def start(worker_loop, **posted):
    person = Person()
    person.get("/j/test/")
    person.post("/j/test/", **posted)
    return Talk(worker_loop, person.visitor, Conversation.objects.get())


@pytest.mark.parametrize(
    ("of_the_journey", "posted", "day"),
    [
        ({}, {"time_zone": "Pacific/Kiritimati"}, "2027-06-17"),
        ({"time_zone": "Pacific/Pago_Pago"}, {"time_zone": "Pacific/Kiritimati"}, "2027-06-17"),
        ({"time_zone": "Pacific/Pago_Pago"}, {}, "2027-06-15"),
        ({"time_zone": "Pacific/Pago_Pago"}, {"time_zone": "../../etc/passwd"}, "2027-06-15"),
        ({}, {}, "2027-06-16"),
    ],
)
def test_today_is_the_browsers_day_or_else_the_journeys(worker_loop, of_the_journey, posted, day):
    publish_journey(DAY, format=2, **of_the_journey)
    talk = start(worker_loop, **posted)
    talk.say("today")

    assert talk.answers == {"day": day}


def test_the_model_is_told_the_persons_date(worker_loop, claude):
    claude.add(interviewer)
    publish_journey(DAY)
    talk = start(worker_loop, time_zone="Pacific/Kiritimati")
    talk.say("today")

    assert "Today is Thursday 2027-06-17." in str(Prompt.from_body(claude.requests[0]).messages)
    assert talk.answers == {"day": "2027-06-17"}
