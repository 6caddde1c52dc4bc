"""What a release stored opens whole, and what it left unfinished finishes."""

import json
import re
from contextlib import asynccontextmanager
from urllib.parse import urlencode

import pytest

from tests.support.client import Client, add_user, until
from tests.upgrade.conftest import RELEASE, SITE

REPLIES = {
    "What is your name?": "Hal",
    "Which plan?": "Large",
    "How many seats?": "12",
    "What is your trade, {name}?": "Film",
    "Any extras?": "Lights",
    "What is your budget?": "$2,000",
    "Do you need an invoice?": "yes",
    "Where do we send it?": "hal@example.org",
    "When do you start?": "4 June 2027",
    "Do you have a website?": "example.org",
}
OPUS_SIGNATURE = "0fa73092edf5.161dbf1502f97ca5..69e70706606e46b2"
FINISHED = {
    "budget": {"amount": "2000", "currency": "USD"},
    "invoice": True,
    "email": "hal@example.org",
    "start-day": "2027-06-04",
    "site": "https://example.org",
}


@asynccontextmanager
async def person(server, name):
    async with Client(server.url) as client:
        client.http.cookie_jar.update_cookies({"journey_guest": SITE["people"][name]["cookie"]})
        yield client, SITE["people"][name]["path"]


async def submit(client, path, **fields):
    """Posts the form of the card or the approval that is open."""
    forms = (await client.load(path)).page.find("#messages").all("form")
    [action] = [form.attributes["action"] for form in forms if "/calls/" in form.attributes["action"]]
    assert (await client.post(action, fields, htmx=False)).status == 302


async def finish(client, path):
    """Types an answer to each question and confirms. Returns the values that staff then get."""
    for _ in range(len(REPLIES) + 1):
        page = (await client.load(path)).page
        if page.find("#review"):
            break
        asked = page.find("#messages").text
        await client.post(f"{path}messages/", {"text": REPLIES[max(REPLIES, key=asked.rfind)]}, htmx=False)
    revision = re.search(r'name="revision" value="(\d+)"', (await client.get(path)).text)[1]
    assert (await client.post(f"{path}confirm/", {"revision": revision})).status == 204
    token = {"Authorization": f"Bearer {SITE['token']}"}
    stored = json.loads((await client.get(f"/api/interviews/{path.split('/')[2]}", headers=token)).text)
    assert stored["status"] == "completed"
    return {key: answer["value"] for key, answer in stored["answers"].items()}


def test_the_json_export_has_lost_no_key(upgraded):
    released = json.loads((RELEASE / "answers.json").read_text())

    today = [{key: now[key] for key in then} for now, then in zip(upgraded.exported, released, strict=True)]

    assert today == released


async def test_an_open_card_takes_a_tap(upgraded):
    async with person(upgraded, "at a card") as (client, path):
        await submit(client, path, selected="Let’s talk")
        values = await finish(client, path)

    assert values.items() >= {"name": "Al", "plan": "Let’s talk", **FINISHED}.items()
    assert "seats" not in values


async def test_a_card_with_the_models_own_options_takes_a_tap(upgraded):
    async with person(upgraded, "at the model's card") as (client, path):
        await submit(client, path, selected="Logistics")
        assert (await finish(client, path)).items() >= {"trade": "Logistics", **FINISHED}.items()

    if "ANTHROPIC_API_KEY" in upgraded.env:  # Opus began this one, and its thinking is still sent.
        followers = {body["model"] for body in upgraded.claude.requests if OPUS_SIGNATURE in str(body)}
        assert followers == {"claude-sonnet-5-6"}


def test_each_conversation_starts_the_ledger_with_what_it_had_spent(upgraded):
    # Two interviews, from their accounts, and the editor's chat, from its messages. None had a price.
    assert upgraded.carried_over == [(2247, None), (2460, None), (4738, None)]


async def test_an_open_question_takes_a_typed_answer(upgraded):
    async with person(upgraded, "at a question") as (client, path):
        assert (await finish(client, path)).items() >= {"name": "Cy", "seats": 12, **FINISHED}.items()


async def test_answers_proposed_from_a_file_can_be_used(upgraded):
    async with person(upgraded, "at a proposal") as (client, path):
        brief = (await client.load(path)).page.find(".file").attributes["href"]
        assert (await client.get(brief)).text == "I am Flo, and we want the large plan."
        await submit(client, path, use="these")
        assert (await finish(client, path)).items() >= {"name": "Flo", "plan": "Large", "seats": 12}.items()


async def test_a_review_can_be_confirmed(upgraded):
    async with person(upgraded, "in review") as (client, path):
        assert (await finish(client, path))["extras"] == ["Lights", {"other": "a piano"}]


async def test_a_queued_run_takes_the_message_that_waited(upgraded):
    async with person(upgraded, "waiting for a run") as (client, path):
        await until(lambda: not upgraded.query("SELECT FROM chat_run WHERE ending = ''"))
        assert (await finish(client, path))["name"] == "Gus"


async def test_a_queued_webhook_is_delivered(upgraded):
    def events():
        payloads = [json.loads(body) for body, _ in upgraded.endpoint.received]
        return {(payload["type"], f"/c/{payload['data']['id']}/") for payload in payloads}

    await until(lambda: ("interview.completed", SITE["people"]["completed"]["path"]) in events())


async def test_a_personal_link_starts_with_its_answers(upgraded):
    async with Client(upgraded.url) as client:
        page = await client.get(SITE["personal link"])
        consent = re.search(r'name="consent" value="(\w+)"', page.text)[1]
        started = await client.post(SITE["personal link"], {"consent": consent}, htmx=False)
        values = await finish(client, started.headers["Location"])

    assert values.items() >= {"name": "Di", "plan": "Large", "start-day": "2027-05-03"}.items()


async def test_a_device_link_lets_a_browser_in(upgraded):
    async with Client(upgraded.url) as client:
        await client.get(SITE["device link"])
        path = (await client.post(SITE["device link"], htmx=False)).headers["Location"]

        assert path == SITE["people"]["completed with a gap"]["path"]
        assert "How many seats?" in (await client.get(path)).text


async def test_a_waiting_approval_runs_its_tool(upgraded):
    async with Client(upgraded.url) as client:
        await client.sign_in("owner")
        await submit(client, SITE["approval"], decision="approve")

        assert (await client.get("/site/opening-hours/")).status == 200


@pytest.mark.parametrize("upgraded", ["guided"], indirect=True)
def test_the_journey_file_is_what_is_published(upgraded):
    assert "version 1 " in upgraded.run("import_journey", RELEASE / "journey.json")
    assert json.loads(upgraded.run("export_journey", "studio")) == json.loads(
        (RELEASE / "exported.json").read_text()
    )


async def test_the_csv_export_has_the_same_header_and_cells(upgraded):
    released = (RELEASE / "answers.csv").read_text().splitlines()
    untouched = next(row for row in released if row[:36] in SITE["people"]["completed"]["path"])

    today = upgraded.run("export_answers", "studio", "--format", "csv").splitlines()

    assert (today[0], untouched in today) == (released[0], True)


async def test_the_inbox_filters_what_was_stored(upgraded):
    add_user(upgraded, "reader")
    upgraded.query("UPDATE auth_user SET is_staff = true, is_superuser = true WHERE username = 'reader'")
    path = SITE["people"]["completed"]["path"]
    given = next(one["answers"] for one in upgraded.exported if one["id"] in path)
    tests = [
        f"name:has:{given['name']['value'].upper()}",
        f"start-day:exact:{given['start-day']['value']}",
        "budget:gt:0",
    ]
    async with Client(upgraded.url) as client:
        await client.sign_in("reader")
        inbox = await client.get(f"/manage/studio/inbox/?{urlencode({'where': tests}, doseq=True)}")
        assert path.split("/")[2] in inbox.text
