import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from chat.conversations import Refusal
from chat.interview.definitions.importers.pasted import read_questions
from chat.interview.models import Journey
from chat.interview.workspace.creating.views import templates
from chat.models import Account
from chat.testing import HttpError
from tests.interview.questions import NAME
from tests.interview.workspace.building import Builder
from tests.interview.workspace.conftest import member, page_of
from tests.support.talk import publish_journey
from tests.web.views.people import signed_in

NEW = "/manage/new/"


@pytest.mark.parametrize("name", templates())
def test_each_template_publishes_as_it_is(operator, name):
    operator.post(NEW, way="template", template=name)
    assert len(Builder(operator).publish()["questions"]) >= 7
    assert len(templates()) == 8 and Journey.objects.get().members.get().role == "owner"


PASTED = """
1. Full name: ________
2) Email address (optional)
3. Which days suit you? Tick all that apply.
   a) Monday
   b) Tuesday
   c) Other (please say)

4. Are you a member?
5. How likely are you to recommend us, from 0 to 10?
6. Size: S / M / L
7. Date of birth (dd/mm/yyyy)
8. Contact me by  ☐ Post  ☐ Phone
"""


@pytest.mark.parametrize("text", [PASTED, PASTED.replace("\n", "\r\n"), PASTED.replace(". ", ".\t")])
def test_pasted_questions_get_types_and_options_with_no_model(text):
    found = read_questions(text)
    assert [one.get("type") for one in found] == [
        None,
        "email",
        "choice",
        "yes_no",
        "scale",
        "choice",
        "date",
        "choice",
    ]
    assert (found[0]["question"], found[1]["required"], found[4]["style"]) == ("Full name:", False, "nps")
    assert [found[2][name] for name in ("options", "multi", "other")] == [["Monday", "Tuesday"], True, True]
    assert (found[5]["options"], found[7]["options"]) == (["S", "M", "L"], ["Post", "Phone"])


@pytest.mark.parametrize(
    ("text", "words"),
    [(" \n--\n", "Paste some"), ("Why?\n" * 1001, "1,000"), ("a" * 200_001, "200,000")],
    ids=["none", "many", "long"],
)
def test_too_little_or_too_much_pasted_is_refused(text, words):
    with pytest.raises(Refusal, match=words):
        read_questions(text)


def test_the_model_drafts_a_journey_and_mends_its_own_mistakes(operator, claude):
    question = {"key": "pain", "label": "Pain", "question": "What hurts?", "type": "text", "options": []}
    question |= {"multi": False, "required": True, "why": ""}
    draft = {"title": "First visit", "description": "", "greeting": "Hello."}
    claude.add(
        json.dumps({**draft, "questions": [question] * 2}), json.dumps({**draft, "questions": [question]})
    )
    operator.post(NEW, way="describe", description="What hurts")
    journey = Journey.objects.get()
    assert (journey.slug, journey.published, len(journey.draft["questions"])) == ("first-visit", None, 1)
    assert "has the key" in claude.prompts[1].notes[0] and Account.objects.get(scope="user").tokens


def test_a_failed_draft_keeps_the_description(operator, claude):
    claude.add(HttpError(400))
    response = operator.post(NEW, way="describe", description="What hurts")
    assert response.status_code == 422 and "What hurts</textarea>" in response.text


def test_an_exported_file_imports_as_a_draft_and_never_over_unpublished_work(operator):
    journey = publish_journey(NAME).journey
    exported = operator.get(page_of(journey, "journey.json")).content
    for words in [b"Who?", b"Who?", b"Whom?"]:
        operator.post(NEW, way="import", file=SimpleUploadedFile("j.json", exported.replace(b"Name?", words)))
    drafts = {j.slug: j.draft["questions"][0]["question"] for j in Journey.objects.all()}
    assert drafts == {"test": "Who?", "test-2": "Whom?"}
    assert "line 1" in operator.post(NEW, way="import", file=SimpleUploadedFile("j.json", b"{oops")).text


def test_an_import_never_reaches_or_names_a_journey_of_somebody_elses(operator):
    theirs, owner = publish_journey(NAME).journey, member(publish_journey(NAME, slug="mine").journey, "owner")
    file = SimpleUploadedFile("j.json", operator.get(page_of(theirs, "journey.json")).content)
    page = owner.request("POST", NEW, {"way": "import", "file": file}, follow=True).text
    assert Journey.objects.get(pk=theirs.pk).draft is None and "not yours" not in page


def test_an_imports_losses_are_shown_until_it_is_published(operator):
    fields = [
        {"ref": "name", "type": "short_text", "title": "Name?"},
        {"ref": "pay", "type": "payment", "title": "Pay now"},
    ]
    file = SimpleUploadedFile("f.json", json.dumps({"id": "a", "title": "Shop", "fields": fields}).encode())
    operator.post(NEW, way="import", file=file)
    builder = Builder(operator)
    assert all("could not carry over" in page for page in [builder.page(""), builder.review().text])
    builder.publish()
    assert "could not carry over" not in builder.page("")


def test_the_permission_to_add_journeys_shows_no_answers(transactional_db):
    author = signed_in("add_journey", "change_journey", is_staff=True)
    author.post(NEW, way="blank", title="Mine")
    assert author.get("/manage/mine/inbox/").status_code == 403


def test_headings_and_bullets_from_word_are_known():
    found = read_questions(
        "Intake form\n1. Name\n2. How do you pay?\n\uf0b7\tCash\n\uf0b7\tCard\nSection B: More\n3. Town"
    )
    assert [one.get("type") for one in found] == ["section", None, "choice", "section", None]
    assert found[2]["options"] == ["Cash", "Card"]
