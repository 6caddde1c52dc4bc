import hashlib
import re
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy

import pytest
from django.db import connection

from chat.engine.access.visitors import GUEST_COOKIE
from chat.interview.models import Interview
from chat.models import Claim
from tests.support.talk import Talk, publish_journey
from tests.web.views.people import Person, database_state, guest, signed_in

START = "/j/test/"
COLOUR = {"key": "colour", "type": "choice", "question": "Which colour?", "options": ["Red", "Blue"]}
BUDGET = {"key": "budget", "type": "money", "question": "What budget?"}


@pytest.fixture(autouse=True)
def _journey(transactional_db):
    publish_journey(COLOUR, BUDGET)


def open_start_page(person):
    return re.search(r'name="key" value="(\w+)"', person.get(START).text)[1]


def start(person):
    return person.post(START, key=open_start_page(person))


def test_opening_the_start_page_creates_nothing():
    before = database_state()
    assert ">Start<" in Person().get(START).text
    assert database_state() == before


def test_a_journey_that_is_not_published_is_not_found():
    journey = publish_journey(COLOUR, slug="withdrawn").journey
    journey.published = None
    journey.save()
    assert {Person().request(method, "/j/withdrawn/").status_code for method in ["GET", "POST"]} == {404}


def test_two_clicks_at_once_start_one_interview():
    person = Person()
    key = open_start_page(person)

    def click(_):
        twin = Person()
        twin.client.cookies = deepcopy(person.client.cookies)
        try:
            return twin.post(START, key=key)["Location"]
        finally:
            connection.close()

    with ThreadPoolExecutor() as threads:
        (location,) = set(threads.map(click, range(4)))
    assert Interview.objects.count() == 1
    assert person.get(location).status_code == 200  # Though it saw no response to any click.


def test_another_browser_with_the_same_key_gets_an_interview_of_its_own():
    assert guest().post(START, key="same")["Location"] != guest().post(START, key="same")["Location"]


def test_the_start_page_offers_a_guest_their_own_interview_and_a_new_one():
    person = Person()
    first = start(person)["Location"]
    assert first in person.get(START).text
    assert first not in guest().get(START).text
    assert start(person)["Location"] != first
    assert person.get(first).status_code == 200


@pytest.mark.parametrize("is_https", [False, True])
def test_the_guest_cookie_lasts_a_year_and_is_hidden_from_scripts(is_https, settings):
    settings.SESSION_COOKIE_SECURE = is_https
    cookie = Person().post(START).cookies[GUEST_COOKIE]
    assert (cookie["httponly"], cookie["samesite"], cookie["path"], cookie["domain"]) == (
        True,
        "Lax",
        "/",
        "",
    )
    assert (cookie["max-age"], bool(cookie["secure"])) == (365 * 24 * 3600, is_https)


def test_only_a_hash_of_the_guest_cookie_is_stored_and_the_hash_opens_nothing():
    response = start(Person())
    token, stored = response.cookies[GUEST_COOKIE].value, Claim.objects.get().guest
    assert stored == hashlib.sha256(token.encode()).hexdigest()
    with connection.cursor() as cursor:
        for table in connection.introspection.table_names():
            cursor.execute(f"SELECT 1 FROM {table} row WHERE strpos(row::text, %s) > 0", [token])
            assert cursor.fetchall() == [], table
    thief = Person()
    thief.client.cookies[GUEST_COOKIE] = stored
    assert thief.get(response["Location"]).status_code == 404


@pytest.mark.parametrize("token", ["guessable", " " * 43])
def test_a_guest_cookie_that_cannot_be_ours_is_replaced(token):
    person = Person()
    person.client.cookies[GUEST_COOKIE] = token
    assert re.fullmatch(r"[\w-]{43}", person.post(START).cookies[GUEST_COOKIE].value)


def test_a_signed_in_persons_interview_is_not_open_to_the_next_guest_of_that_browser(worker_loop):
    browser = signed_in()
    path = start(browser)["Location"]
    assert browser.get(path).status_code == 200
    browser.post("/accounts/logout/")
    assert GUEST_COOKIE in browser.cookies
    assert browser.get(path).status_code == 404
    assert browser.post(f"{path}messages/", text="Hello").status_code == 404
    assert path not in browser.get(START).text
    with browser.socket(worker_loop, f"/ws{path}") as socket:
        assert not socket.is_accepted


def test_too_many_starts_are_refused_with_the_reason_and_create_nothing(settings):
    settings.JOURNEY_STARTS_PER_HOUR = 1
    start(Person())
    before = database_state()
    response = start(Person())
    assert response.status_code == 429
    assert "try again in an hour" in response.text
    assert database_state() == before


@pytest.fixture
def answered(worker_loop):
    person = guest()
    start(person)
    talk = Talk(worker_loop, person.visitor, Interview.objects.get().conversation)
    talk.tap("Red")
    talk.say("$500")
    return person, talk


def test_the_edit_form_replaces_a_pick_with_words_and_words_with_a_pick(answered):
    person, talk = answered
    path = f"/c/{talk.id}/answers/colour/"
    assert 'value="Red" checked' in person.get(path).text
    assert person.post(path, selected="Red", text="Teal", was="", htmx=True).status_code == 204
    assert talk.answers["colour"] == {"other": "Teal"}
    assert person.post(path, selected="Blue", text="Teal", was="Teal")["Location"] == f"/c/{talk.id}/"
    assert talk.answers["colour"] == "Blue"


@pytest.mark.parametrize("htmx", [False, True])
def test_an_edit_that_cannot_be_read_stays_open_with_what_was_typed(htmx, answered):
    person, talk = answered
    response = person.post(f"/c/{talk.id}/answers/budget/", text="a bagful", htmx=htmx)
    assert response.status_code == 422
    assert 'value="a bagful"' in response.text
    assert ("<html" in response.text) == (not htmx)
    assert talk.answers["budget"]["amount"] == "500"


def test_confirming_a_stale_review_shows_the_page_again_with_the_reason(answered):
    person, talk = answered
    response = person.post(f"/c/{talk.id}/confirm/", revision=talk.conversation.interview.revision - 1)
    assert response.status_code == 409
    assert "Your answers have changed" in response.text
    assert "Confirm answers" in response.text


def test_a_link_with_other_hidden_values_does_not_resume_the_last_interview():
    publish_journey(COLOUR, format=2, hidden=["child"])
    person = Person()
    person.post(f"{START}?child=1", key=open_start_page(person))

    assert "Resume" in person.get(START, child="1").text
    assert "Resume" not in person.get(START, child="2").text
