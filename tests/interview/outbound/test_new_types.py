"""An interview with hidden and computed values, a repeat, a matrix and a file, on each way out."""

import csv
import io
import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from chat.conversations import answer_card
from chat.interview.models import Delivery, Journey
from chat.interview.outbound.exports import export_csv, export_json
from chat.interview.outbound.mail import send_notification
from chat.interview.reports.sections import prompt_for
from chat.interview.respondent.commands import remove_entry
from chat.interview.results import read_result
from chat.models import Attachment
from chat.testing.talk import form
from chat.web.api.tokens import create_token
from tests.interview.workspace.conftest import everything, page_of
from tests.support.jobs import work_once
from tests.support.sheets import ask
from tests.support.talk import Talk, publish_journey
from tests.web.views.people import guest, signed_in

OPTIONS = [{"value": 0, "label": "Poor", "score": 0}, {"value": 1, "label": "Good", "score": 5}]
QUESTIONS = [
    ask("grid", "matrix", rows=[{"value": "food", "label": "The food"}, "Staff"], options=OPTIONS),
    {"key": "total", "type": "computed", "value": "score({grid})"},
    ask("kids", "group", repeat={}, questions=[ask("name"), ask("fun", "scale")]),
    ask("letter", "file", accept=["text"]),
    {"key": "bye", "type": "ending", "text": "Bye, {ref}.", "redirect": "https://example.org/?r={ref}"},
]


def upload(content=b"Dear all"):
    return SimpleUploadedFile("letter.txt", content)


@pytest.fixture
def person(transactional_db):
    return guest()


@pytest.fixture
def at_the_file(person, worker_loop):
    journey = publish_journey(*QUESTIONS, hidden=["ref"]).journey
    journey.webhooks.create(url="https://example.org/hook")
    Journey.objects.update(notify="desk@example.org")
    person.post("/j/test/?REF=*a%26b*")
    talk = Talk(worker_loop, person.visitor, journey.published.interviews.get().conversation)
    talk.tap(**{"row-food": "1", "row-Staff": "0"})
    for reply in ["yes", "=Al", "4", "no"]:
        talk.say(reply)
    return talk


@pytest.fixture
def talk(at_the_file, person):
    talk = at_the_file
    person.post(f"/c/{talk.id}/calls/{talk.cards[0].call_id}/", files=upload(), htmx=True)
    talk.run()
    person.post(f"/c/{talk.id}/confirm/", revision=talk.conversation.interview.revision, htmx=True)
    return talk


def test_the_json_export_and_the_webhook(talk):
    [exported] = json.loads("".join(export_json(everything())))
    values = {key: answer["value"] for key, answer in exported["answers"].items()}

    assert (values.pop("letter")["name"], exported["ending"], exported["version"]) == ("letter.txt", "bye", 1)
    assert values == {
        "ref": "*a&b*",
        "grid": {"food": 1, "Staff": 0},
        "total": 5,
        "kids": [{"name": "=Al", "fun": 4}],
    }
    assert json.loads(Delivery.objects.get().payload)["data"].items() >= exported.items()


def test_the_csv_export(talk):
    [row] = csv.DictReader(io.StringIO("".join(export_csv(everything()))))

    assert list(row.items())[10:] == [
        ("ref", "*a&b*"),
        ("grid.food", "Good"),
        ("grid.Staff", "Poor"),
        ("total", "5"),
        ("kids", '[{"name": "=Al", "fun": 4}]'),
        ("letter", "letter.txt"),
        ("letter.url", talk.answers["letter"]["url"]),
        ("ending", "bye"),
    ]


def test_the_mail_the_report_and_the_results(talk, mailbox):
    work_once(talk.loop, send_notification)
    mail = mailbox.received[0][1].get_content().replace("\r", "")

    assert all(
        words in mail for words in ["The food: Good", "Kids 1 · Name\n=Al", "Total\n5", "/answers/files/"]
    )
    assert {("Kids 1: Fun?", "4"), ("Total", "5")} <= set(read_result(talk.id).answers)
    assert '"Total", "answer": "5"' in prompt_for(talk.conversation.interview)


def test_the_inbox_and_the_findings(talk):
    operator, journey = signed_in(is_staff=True, is_superuser=True), Journey.objects.get()

    assert "=Al<" in operator.get(page_of(journey, "inbox/"), q="a&b", picked="grid:food: 1").text
    assert "=Al<" not in operator.get(page_of(journey, "inbox/"), picked="grid:food: 0").text
    page = operator.get(page_of(journey, f"inbox/{talk.id}/")).text
    assert all(
        words in page for words in ["Kids 1 · ", "From the link", "Computed", talk.answers["letter"]["url"]]
    )
    charts = operator.get(page_of(journey, "findings/")).context["charts"]
    counted = {chart.field.name: [bar.label for bar in chart.bars if bar.amount] for chart in charts}
    assert (counted["grid"], counted["kids.fun"]) == (["The food: Good", "Staff: Poor"], ["4"])


def test_the_ending_keeps_a_hidden_value_as_text(talk, person):
    page = person.get(f"/c/{talk.id}/").text

    assert "Bye, *a&amp;b*." in page and 'href="https://example.org/?r=%2Aa%26b%2A"' in page


def test_the_file_is_fetched_by_token_only_by_those_who_may_read_the_answers(talk, client):
    def fetch(*permissions):
        token = create_token(signed_in(*permissions, is_staff=True).user)
        return client.get(talk.answers["letter"]["api_url"], headers={"Authorization": f"Bearer {token}"})

    assert (fetch("view_interview").content, fetch().status_code) == (b"Dear all", 404)


def test_edit_replaces_the_file(talk, person):
    person.post(f"/c/{talk.id}/answers/letter/", files=upload(b"Dear you"), htmx=True)

    assert person.get(talk.answers["letter"]["url"]).content == b"Dear you"


def test_a_refused_file_is_not_kept(at_the_file, person):
    talk = at_the_file
    card = f"/c/{talk.id}/calls/{talk.cards[0].call_id}/"
    responses = [
        person.post(card, files=[upload(), upload()], htmx=True),
        person.post(card, htmx=True),
        person.post(f"/c/{talk.id}/calls/{talk.calls[0].call_id}/", files=upload(), htmx=True),
        person.post(f"/c/{talk.id}/answers/grid/", files=upload(), htmx=True),
    ]

    assert ([response.status_code for response in responses], Attachment.objects.count()) == ([422] * 4, 0)


def test_a_file_attached_to_a_message_answers_an_open_file_question(start_journey):
    talk = start_journey(ask("letter", "file"), files=True)
    talk.send("", files=[upload()])
    talk.run()

    assert talk.answers["letter"]["name"] == "letter.txt"


def test_a_hidden_value_that_is_too_long_is_refused_by_name(person):
    publish_journey(ask("a"), hidden=["ref"])

    assert "“ref” is longer than 1,000" in person.post(f"/j/test/?ref={'x' * 1001}").text


@pytest.mark.parametrize("goal", ["x" * 450, None])
def test_a_card_is_drawn_whatever_is_piped_into_it(worker_loop, person, goal):
    piped = ask("keep", "choice", question="{goal}", options=["Yes: {goal}", "No"])
    journey = publish_journey(ask("goal", required=False), piped, format=2).journey
    person.post("/j/test/")
    talk = Talk(worker_loop, person.visitor, journey.published.interviews.get().conversation)
    talk.tap(text=goal) if goal else talk.tap(skip="on")

    assert "Yes:" in person.get(f"/c/{talk.id}/").text


def test_removing_an_entry_deletes_its_file(start_journey):
    talk = start_journey(ask("papers", "group", repeat=True, questions=[ask("scan", "file")]))
    talk.tap("Yes")
    answer_card(talk.visitor, talk.id, call_id=talk.cards[0].call_id, data=form(), files=[upload()])
    assert Attachment.objects.count() == 1

    remove_entry(talk.visitor, talk.id, key="papers[0]")

    assert Attachment.objects.count() == 0
