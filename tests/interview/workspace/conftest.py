import pytest

from tests.web.views.people import signed_in


@pytest.fixture
def operator(transactional_db):
    return signed_in(is_staff=True, is_superuser=True)


def page_of(journey, name=""):
    return f"/admin/interview/journey/{journey.pk}/{name}"
