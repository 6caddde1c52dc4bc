import pytest
from django.contrib.auth.models import User
from django.utils import timezone

from chat.models import Tally
from journey.accounts import sign_in as throttle
from tests.web.views.people import Person

OURS, ADMINS = "/accounts/login/", "/admin/login/"
either_door = pytest.mark.parametrize("path", [OURS, ADMINS])


@pytest.fixture(autouse=True)
def _account(db):
    User.objects.create_user("member", password="right", is_staff=True)


def sign_in(path, password, *, username="member", address="192.0.2.1"):
    """The address is only a value in the test client's request."""
    return Person(address=address).post(path, username=username, password=password)


def guess(path, times=throttle.TRIES_PER_ACCOUNT, **options):
    for _ in range(times):
        assert "Please enter" in sign_in(path, "wrong", **options).text


@either_door
def test_after_ten_wrong_passwords_even_the_right_one_has_to_wait(path):
    guess(path)
    response = sign_in(path, "right")
    assert "Too many attempts" in response.text
    assert "sessionid" not in response.cookies
    Tally.objects.update(expires_at=timezone.now())
    assert sign_in(path, "right").status_code == 302


def test_both_doors_and_every_spelling_of_a_name_share_one_count():
    guess(ADMINS, 5, username="MEMBER")
    guess(OURS, 5, username=" ｍember ")
    assert sign_in(OURS, "right").status_code == 429


def test_a_stranger_on_another_network_cannot_lock_the_owner_out():
    guess(OURS, address="2001:db8::1")
    assert sign_in(OURS, "right", address="2001:db8::2").status_code == 429
    assert sign_in(OURS, "right", address="2001:db8:0:1::1").status_code == 302


@either_door
def test_one_network_cannot_try_account_after_account(path, monkeypatch):
    monkeypatch.setattr(throttle, "TRIES_PER_NETWORK", 3)
    for number in range(3):
        guess(path, 1, username=f"name-{number}")
    assert "Too many attempts" in sign_in(path, "right").text


def test_signing_in_clears_the_count_and_costs_the_network_nothing(monkeypatch):
    monkeypatch.setattr(throttle, "TRIES_PER_NETWORK", 19)
    for _ in range(2):
        guess(OURS, 9)
        assert sign_in(OURS, "right").status_code == 302


def test_signing_in_never_leads_to_another_site():
    response = Person().post(OURS, username="member", password="right", next="//elsewhere.example/")
    assert response["Location"] == "/"
