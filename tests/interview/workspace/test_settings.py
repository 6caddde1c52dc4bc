from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from chat.conversations import Conflict
from chat.interview import journeys
from chat.interview.models import Interview, Journey, Webhook
from chat.interview.respondent import commands
from tests.interview.questions import NAME
from tests.interview.workspace.building import Builder
from tests.support.talk import publish_journey
from tests.web.views.people import guest, signed_in

SETTINGS = "/manage/test/settings/"


def test_dates_are_taken_in_the_viewers_zone_and_open_and_close_it(operator):
    publish_journey(NAME, time_zone="Europe/Oslo")
    operator.client.cookies["journey_zone"] = "Asia/Tokyo"
    assert (
        "must close after"
        in operator.post(
            SETTINGS, slug="test", opens_at="2999-01-05T08:30", closes_at="2999-01-01T00:00"
        ).text
    )
    operator.post(SETTINGS, slug="test", opens_at="2999-01-05T08:30")
    assert "opens on 5 January 2999, 00:30 CET" in guest().post("/j/test/").text
    Journey.objects.update(opens_at=None, closes_at=timezone.now() - timedelta(seconds=1))
    with pytest.raises(Conflict, match="closed"):
        journeys.start("test")
    assert not Interview.objects.exists()


def test_no_more_than_the_most_responses_are_confirmed_even_at_once(start_journey):
    talks = [start_journey(NAME) for _ in range(4)]
    for talk in talks:
        talk.say("Acme")
    Journey.objects.update(max_responses=2)

    def confirm(talk):
        try:
            commands.confirm(talk.visitor, talk.id, revision=1)
        except Conflict as refusal:
            return str(refusal)
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as threads:
        assert sum("last place" in (said or "") for said in threads.map(confirm, talks)) == 2
    assert "all the answers that it can take" in guest().get("/j/test/").text


def test_branding_goes_live_without_the_drafts_other_changes(operator):
    publish_journey(NAME)
    Builder(operator).edit("name", question="Unpublished?")
    operator.post(SETTINGS, slug="test", name="Harbour", accent="#7A1FA2")
    journey, visitor = Journey.objects.get(), guest()
    assert (journey.published.name, journey.published.accent, journey.draft["name"]) == (
        "Harbour",
        "#7a1fa2",
        "Harbour",
    )
    assert "Name?" in visitor.get(visitor.post("/j/test/").url).text


def test_an_author_cannot_route_answers_to_themselves_or_have_them_erased(transactional_db):
    publish_journey(NAME)
    author = signed_in("change_journey", is_staff=True)
    author.post(SETTINGS, slug="test", closed="on", notify="me@example.org", retention_days="1")
    assert Journey.objects.values_list("closed", "notify", "retention_days").get() == (True, "", None)


def test_a_journey_with_interviews_cannot_be_deleted(operator, start_journey):
    start_journey(NAME)
    page = operator.request("POST", f"{SETTINGS}delete/", {"sure": "yes"}, follow=True).text
    assert "Erase them first" in page and Interview.objects.exists()


def test_a_webhooks_test_says_why_it_failed_and_keeps_to_public_addresses(operator, endpoint, settings):
    publish_journey(NAME)
    assert operator.post(f"{SETTINGS}webhooks/", url="ftp://example.org").status_code == 422
    operator.post(f"{SETTINGS}webhooks/", url=endpoint.url)
    settings.JOURNEY_ALLOW_PRIVATE_WEBHOOKS = False
    page = operator.request(
        "POST", f"{SETTINGS}webhooks/", {"do": "test", "webhook": Webhook.objects.get().pk}, follow=True
    )
    assert "is a private address" in page.text and not endpoint.received


def test_an_old_page_undoes_nothing_and_a_far_date_is_refused(operator):
    publish_journey(NAME)
    Journey.objects.update(closed=True)
    operator.post(SETTINGS, slug="test", notify="a@example.org", **{"initial-closed": "False"})
    assert operator.post(SETTINGS, slug="test", closes_at="9999-12-31T23:59").status_code == 422
    assert Journey.objects.values_list("closed", "notify").get() == (True, "a@example.org")
