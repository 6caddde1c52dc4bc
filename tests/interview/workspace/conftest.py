import pytest

from chat.interview.models import Journey
from chat.interview.outbound.selection import Selection
from tests.interview.workspace import clinic
from tests.web.views.people import signed_in


@pytest.fixture
def operator(transactional_db):
    return signed_in(is_staff=True, is_superuser=True)


@pytest.fixture
def ids(transactional_db):
    return clinic.fill()


@pytest.fixture
def journey(ids):
    return Journey.objects.get()


def page_of(journey, name=""):
    return f"/manage/{journey.slug}/{name}"


def member(journey, role, **fields):
    person = signed_in(**fields)
    journey.members.create(user=person.user, role=role)
    return person


def everything(**options):
    journey = Journey.objects.get()
    return Selection(journey, journey.interviews.all(), **options)
