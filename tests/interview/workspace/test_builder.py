import json
from html.parser import HTMLParser
from importlib.resources import files

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from chat.interview.definitions.journey_file import read_journey
from chat.interview.definitions.publishing import document_of, publish
from chat.interview.models import Delivery, Interview, Journey
from chat.models import Account
from chat.testing import HttpError
from tests.interview.forms import CLINIC, EVERY_TYPE
from tests.interview.questions import KIND, NAME, SEATS
from tests.interview.workspace.conftest import page_of
from tests.support.sheets import ask
from tests.support.talk import publish_journey
from tests.web.views.people import guest, signed_in

ADD = "/admin/interview/journey/add/"


class Fields(HTMLParser):
    """What a browser would post from a page, and which fields it marks as wrong."""

    def __init__(self, html):
        super().__init__()
        self.values, self.invalid, self._name = {}, [], None
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        attributes = dict(attributes)
        self.invalid += [attributes["name"]] if "aria-invalid" in attributes else []
        if tag == "input" and (attributes["type"] != "checkbox" or "checked" in attributes):
            self.values[attributes["name"]] = attributes.get("value", "")
        elif tag in ("textarea", "select"):
            self._name = attributes["name"]
        elif tag == "option" and ("selected" in attributes or self._name not in self.values):
            self.values[self._name] = attributes["value"]

    def handle_data(self, text):
        if self.lasttag == "textarea" and self._name not in self.values:
            self.values[self._name] = text


def press(person, button, changes=None):
    address = page_of(Journey.objects.get(), "edit/")
    fields = Fields(person.get(address).text).values | (changes or {}) | {"do": button}
    return person.request("POST", address, fields, follow=True)


@pytest.mark.parametrize("name", ["onboarding", "law-practice"])
def test_opening_and_publishing_a_journey_changes_nothing_that_matters(operator, name):
    spec = read_journey(files("chat.interview").joinpath(f"journeys/{name}.json").read_bytes())
    first = publish(spec)
    press(operator, "publish")
    assert (Journey.objects.get().published, Journey.objects.get().draft) == (first, None)


def test_mistakes_are_named_at_their_fields_and_the_draft_is_kept(operator):
    first = publish_journey(NAME, KIND, SEATS)
    press(operator, "up question 2")
    page = press(operator, "publish", {"question-2-key": "name", "journey-greeting": "Kept"})
    assert Fields(page.text).invalid == ["question-1-when_key", "question-2-key"]
    assert "is not an earlier question" in page.text and "An earlier question has the key" in page.text
    journey = Journey.objects.get()
    assert (journey.published, journey.draft["greeting"]) == (first, "Kept")
    press(operator, "discard")
    assert Journey.objects.get().draft is None


def test_two_editors_cannot_silently_overwrite_each_other(operator):
    publish_journey(NAME)
    press(operator, "save", {"journey-title": "Theirs"})
    clash = press(operator, "save", {"journey-title": "Mine", "revision": "0"})
    assert (clash.status_code, Fields(clash.text).values["journey-title"]) == (409, "Mine")
    assert Journey.objects.get().draft["title"] == "Theirs"


def test_a_preview_uses_the_draft_and_stays_out_of_results_and_webhooks(operator, monkeypatch):
    monkeypatch.setattr("chat.web.views.waiting.WAIT_SECONDS", 0)
    journey = publish_journey(KIND).journey
    journey.webhooks.create(url="http://127.0.0.1:1/")
    press(operator, "preview", {"question-0-question": "A new wording?"})
    address = operator.post(page_of(journey, "preview/")).url
    assert "A new wording?" in operator.get(address).text
    operator.post(
        f"{address}calls/{Interview.objects.get().conversation.calls.get().call_id}/", selected="Retail"
    )
    operator.post(f"{address}confirm/", revision="1")

    assert (Interview.objects.get().status, Delivery.objects.count()) == ("completed", 0)
    assert "0 interviews" in operator.get(page_of(journey, "inbox/")).text
    visitor = guest()
    assert "Kind?" in visitor.get(visitor.post("/j/test/").url).text


def test_the_model_drafts_a_journey_and_mends_its_own_mistakes(operator, claude):
    question = {"key": "pain", "label": "Pain", "question": "What hurts?", "type": "text", "options": []}
    question |= {"multi": False, "required": True, "why": ""}
    draft = {"title": "First visit", "description": "", "greeting": "Hello."}
    claude.add(
        json.dumps({**draft, "questions": [question] * 2}), json.dumps({**draft, "questions": [question]})
    )
    operator.post(ADD, way="describe", description="What hurts")
    journey = Journey.objects.get()
    assert (journey.slug, journey.published, len(journey.draft["questions"])) == ("first-visit", None, 1)
    assert "has the key" in claude.prompts[1].notes[0] and Account.objects.get(scope="user").tokens


def test_a_failed_draft_keeps_the_description(operator, claude):
    claude.add(HttpError(400))
    response = operator.post(ADD, way="describe", description="What hurts")
    assert (response.status_code, Fields(response.text).values["description"]) == (422, "What hurts")


def test_an_exported_file_imports_as_a_draft_and_never_over_unpublished_work(operator):
    journey = publish_journey(NAME).journey
    exported = operator.get(page_of(journey, "journey.json")).content
    for words in [b"Who?", b"Who?", b"Whom?"]:
        operator.post(ADD, way="import", file=SimpleUploadedFile("j.json", exported.replace(b"Name?", words)))
    drafts = {j.slug: j.draft["questions"][0]["question"] for j in Journey.objects.all()}
    assert drafts == {"test": "Who?", "test-2": "Whom?"}
    assert "line 1" in operator.post(ADD, way="import", file=SimpleUploadedFile("j.json", b"{oops")).text


def test_an_author_cannot_route_answers_to_themselves_or_have_them_erased(transactional_db):
    journey = publish_journey(NAME).journey
    author = signed_in("change_journey", is_staff=True)
    author.post(
        page_of(journey, "change/"), slug="test", closed="on", notify="me@example.org", retention_days="1"
    )
    journey.refresh_from_db()
    assert (journey.closed, journey.notify, journey.retention_days) == (True, "", None)


def test_a_journey_with_interviews_cannot_be_deleted(operator, start_journey):
    start_journey(NAME)
    response = operator.post(page_of(Journey.objects.get(), "delete/"), post="yes")
    assert "Erase them first" in response.text and Interview.objects.exists()


def test_a_bar_in_a_label_survives_the_editor(operator):
    first = publish_journey({**KIND, "options": ["Sales | EMEA", {"label": "Gold", "description": "A | B"}]})
    press(operator, "publish")
    assert Journey.objects.get().published == first


@pytest.mark.parametrize(
    "questions",
    [CLINIC, EVERY_TYPE, [ask(f"q{n}") for n in range(1000)]],
    ids=["clinic", "every type", "long"],
)
def test_the_builder_keeps_all_that_it_cannot_show(operator, questions):
    first = publish_journey(*questions, format=2, hidden=["patient_id"])
    expected = document_of(first)
    expected["questions"][1]["question"] = "In other words?"

    press(operator, "down question 1", {"question-1-question": "In other words?"})
    press(operator, "up question 2")
    press(operator, "publish")

    assert document_of(Journey.objects.get().published) == expected


def test_a_mistake_in_what_the_builder_cannot_show_is_still_named(operator):
    publish_journey(*CLINIC, format=2, hidden=["patient_id"])
    press(operator, "remove question 1")

    assert "(minor), when: There is no question" in press(operator, "publish").text
