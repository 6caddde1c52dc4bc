import json
from importlib.resources import files
from io import BytesIO

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from PIL import Image

from chat.interview.definitions.journey_file import read_journey
from chat.interview.definitions.publishing import create_draft, document_of, publish
from chat.interview.models import Delivery, Interview
from chat.interview.question_types.base.registry import item_types
from chat.interview.workspace.builder.form import ItemForm
from tests.interview.forms import CLINIC, EVERY_TYPE
from tests.interview.questions import BUDGET, KIND, NAME, SEATS
from tests.interview.workspace.building import Builder
from tests.interview.workspace.conftest import page_of
from tests.support.sheets import ask
from tests.support.talk import publish_journey
from tests.web.views.people import guest


@pytest.fixture
def builder(operator):
    return Builder(operator)


def bundled(name):
    return publish(read_journey(files("chat.interview").joinpath(f"journeys/{name}.json").read_bytes()))


SAMPLES = {
    "onboarding": lambda: bundled("onboarding"),
    "law": lambda: bundled("law-practice"),
    "clinic": lambda: publish_journey(*CLINIC, format=2, hidden=["patient_id"]),
    "every type": lambda: publish_journey(*EVERY_TYPE, format=2),
}


@pytest.mark.parametrize("sample", SAMPLES)
def test_a_form_that_is_posted_as_it_came_changes_nothing(builder, sample):
    SAMPLES[sample]()
    for name in ["-", *builder.draft.by_name]:
        assert builder.edit(name).status_code == 200
        assert builder.journey.draft is None, name


@pytest.mark.parametrize("sample", ["clinic", "every type"])
def test_every_control_stores_the_value_that_it_shows(builder, sample):
    expected = document_of(SAMPLES[sample]())
    for name in builder.draft.by_name:
        form = builder.form(name)
        form["seen"] = " ".join(f"{one.partition(':')[0]}:a:b" for one in form["seen"][0].split())
        builder.edit(name, form, do="overwrite")
    published = builder.publish()
    assert unlabelled(published["questions"]) == unlabelled(expected["questions"])


def unlabelled(document):
    """A question whose short name is saved empty gets one from its words."""
    return json.loads(
        json.dumps(document), object_hook=lambda one: {**one, "label": ""} if "key" in one else one
    )


def test_every_field_of_every_type_has_a_control(builder, rf):
    publish_journey(NAME)
    for name in item_types():
        builder.do("add", "name", type=name)
    draft = builder.draft
    for node in draft.nodes:
        controls = ItemForm(rf.get("/"), draft, node).controls
        missing = node.item_type.model_fields.keys() - controls.keys()
        assert missing <= {"key", "type", "source_id", "questions", "searched", "multi", "default"}, node.item


def test_new_items_get_readable_keys_and_values_and_a_plain_journey_stays_format_1(builder):
    publish_journey(NAME)
    builder.add(
        "choice",
        "name",
        question="Which colour do you like?",
        options__pasted="1. Red\n2. Bob's blue",
        do="redraw",
    )
    published = builder.publish()
    assert (published["format"], published["questions"][1]["key"]) == (1, "colour_like")
    assert published["questions"][1]["options"] == ["Red", "Bob's blue"]


def test_a_condition_is_built_from_menus_and_follows_a_renamed_option(builder):
    publish_journey(NAME)
    colour = builder.add("choice", "name", question="Colour?", options__pasted="Red\nBlue", do="redraw")
    why = builder.add("text", colour, question="Why {colour?}?", do="add s-when")
    builder.edit(colour, options__0__label="Bob's red")

    page = builder.edit(why, do="text s-when").text
    assert "{Colour?} = &#x27;Bob&#x27;&#x27;s red&#x27;" in page and "Why {Colour?}?" in page
    asked = builder.publish()["questions"][2]
    assert (asked["when"], asked["question"]) == ("{colour} = 'Bob''s red'", "Why {colour}?")


def test_a_score_is_ticked_together_or_written_with_names(builder):
    publish_journey(ask("pain", "scale", label="Pain today"), ask("sleep", "number"), format=2)
    total = builder.add("computed", "sleep", label="Total", value__scored=["pain", "sleep"])
    assert builder.draft.by_name[total].item["value"] == "score({pain}, {sleep})"
    builder.edit(total, value="{pain today} * 2")
    assert builder.publish()["questions"][2] == {
        "key": "total",
        "type": "computed",
        "value": "{pain} * 2",
        "label": "Total",
    }


def test_a_condition_of_format_1_is_shown_in_the_menus_and_kept_until_it_is_changed(builder):
    publish_journey(KIND, SEATS)
    assert builder.form("seats")["s-when-0-value"] == ["B2B SaaS"]
    builder.edit("seats", question="How many seats?")
    assert builder.publish()["format"] == 1
    builder.edit("seats", when__0__value="Retail")
    assert builder.publish()["questions"][1]["when"] == "{kind} = 'Retail'"


def test_braces_in_a_journey_of_format_1_stay_braces(builder):
    publish_journey(ask("trade", question="Your trade, {name}?"), NAME)
    builder.edit("name", why="Because")
    assert builder.publish()["questions"][0]["question"] == "Your trade, {{name}}?"


def test_a_renamed_option_keeps_its_value_unless_its_words_are_the_value(builder):
    publish_journey(KIND, BUDGET)
    builder.edit("kind", options__1__label="Shops")
    builder.edit("budget", options__0__label="Under $900")
    kind, budget = builder.publish()["questions"]
    assert (kind["options"][1], budget["options"][0]) == ({"label": "Shops", "value": "Retail"}, "Under $900")


def test_a_new_question_never_gets_the_key_of_an_old_one(builder):
    publish_journey(NAME, KIND)
    builder.do("delete", "name")
    builder.publish()
    builder.add("text", "kind", question="Name?")
    builder.do("duplicate", "kind")
    assert [one["key"] for one in builder.publish()["questions"]] == ["kind", "kind_2", "name_2"]


def test_another_type_makes_a_new_question_which_its_dependents_follow_and_undo_restores(builder):
    before = document_of(publish_journey(ask("age"), ask("why", question="Why {age}?"), format=2))
    builder.do("type", "age", type="long_text")
    assert builder.draft.nodes[0].key == "age"
    builder.do("undo")
    page = builder.do("type", "age", type="number").text
    assert "stay in a column of their own" in page
    assert builder.draft.needs(builder.draft.by_name["why"])[0].item["type"] == "number"
    builder.do("undo")
    assert builder.publish() == before


def test_a_copy_of_a_group_refers_to_its_own_questions(builder):
    inner = [ask("name"), ask("dose", question="How much {name}?")]
    publish_journey(ask("pills", "group", repeat={}, questions=inner), format=2)
    builder.do("duplicate", "pills")
    name, dose = builder.publish()["questions"][1]["questions"]
    assert name["key"] != "name" and dose["question"] == f"How much {{{name['key']}}}?"


def test_moving_goes_through_groups_and_says_what_depends_on_it(builder):
    group = {"key": "more", "type": "group", "questions": [ask("inner")]}
    publish_journey(KIND, group, SEATS, format=2)
    orders = []
    for _ in range(5):
        page = builder.do("down", "kind").text
        orders.append(" ".join(f"{one.key}{one.depth}" for one in builder.draft.nodes))
    assert orders == [
        "more0 kind1 inner1 seats0",
        "more0 inner1 kind1 seats0",
        "more0 inner1 kind0 seats0",
        *["more0 inner1 seats0 kind0"] * 2,
    ]
    assert "and now come before it: “Seats”" in page
    assert [problem for _, problem in builder.review().context["mistakes"]] == [
        "Show when: “Kind” is not an earlier question."
    ]


def test_mistakes_are_kept_and_named_without_keys(builder):
    first = publish_journey(ask("age", "number"), format=2)
    new = builder.add("text", "age", question="Why?", do="add s-when")
    assert "Give a value to compare with." in builder.page(new)
    builder.edit(new, when__0__value="3")
    builder.do("delete", "age")
    assert "has been deleted or moved" in builder.page(new)
    builder.edit(new, question="Why so?")
    builder.do("undo")
    assert builder.draft.by_name[new].item["when"] == "{age} = 3"
    assert builder.journey.published == first


def test_two_editors_keep_each_others_changes_and_a_clash_saves_neither_over_the_other(builder):
    publish_journey(NAME)
    stale = builder.form("name")
    builder.edit("name", question="Theirs?")
    clash = builder.edit("name", stale, question="Mine?", why="Also mine")
    assert clash.status_code == 409 and 'value="Mine?"' in clash.text
    assert [builder.draft.nodes[0].item[name] for name in ("question", "why")] == ["Theirs?", "Also mine"]


def test_publishing_shows_what_changed_and_publishes_only_what_it_showed(builder):
    first = publish_journey(NAME, KIND, BUDGET, ask("gone"))
    builder.edit("kind", question="Sort?", required=None)
    builder.do("move", "budget", target="name", side="before")
    builder.do("delete", "gone")
    builder.add("date", "kind", question="When?")
    changes = builder.review().context["changes"]
    assert [(one.kind, one.title) for one in changes] == [
        ("moved", "Budget?"),
        ("changed", "Sort?"),
        ("added", "When?"),
        ("removed", "Gone?"),
    ]
    assert changes[1].details == [("Question", "Kind?", "Sort?"), ("Required", "yes", "no")]
    assert builder.person.post(page_of(builder.journey, "build/publish/"), revision=1).status_code == 409
    assert builder.journey.published == first


def test_an_earlier_version_is_read_and_restored_after_asking(builder):
    first = document_of(publish_journey(NAME))
    publish_journey(KIND)
    builder.edit("kind", question="Unpublished?")
    address = page_of(builder.journey, "build/versions/1/")
    assert "It heads the plan." in builder.person.get(address).text
    assert "Restore version 1?" in builder.person.post(address).text
    builder.person.post(address, sure="yes")
    assert builder.publish() == first and builder.journey.published.number == 3


def test_an_image_is_uploaded_previewed_and_kept_through_other_edits(builder):
    publish_journey(NAME)
    Image.new("RGB", (2000, 100), "teal").save(picture := BytesIO(), "PNG")
    page = builder.edit("name", image=SimpleUploadedFile("a.png", picture.getvalue())).text
    builder.edit("name", image__alt="Teal")
    image = builder.draft.nodes[0].loaded.image
    assert image.url in page and image.alt == "Teal" and builder.person.get(image.url).status_code == 200
    assert "Use a PNG" in builder.edit("name", image=SimpleUploadedFile("a.png", b"no")).text


def test_a_long_list_is_edited_as_lines_and_keeps_its_values(builder):
    publish_journey(ask("town", "choice", options=[{"value": n, "label": f"Town {n}"} for n in range(300)]))
    builder.edit("town", options__lines="Town 7\nNew town\nTown 2")
    options = builder.publish()["questions"][0]["options"]
    assert options == [{"label": "Town 7", "value": 7}, "New town", {"label": "Town 2", "value": 2}]


def test_a_draft_with_no_keys_can_be_opened_and_mended(builder):
    create_draft(
        {"title": "Old", "questions": [{}, {"key": "a", "question": "A?"}, {"key": "a", "question": "B?"}]}
    )
    builder.edit(builder.draft.nodes[0].name, question="First?")
    assert [one["key"] for one in builder.publish()["questions"]] == ["first", "a", "b"]


def test_a_draft_cannot_outgrow_a_journeys_limits(builder):
    publish_journey(*(ask(f"q{number}") for number in range(1000)))
    assert "the limit is 1,000" in builder.do("add", "q0", type="text").text and builder.journey.draft is None


def test_a_preview_uses_the_draft_and_stays_out_of_results_and_webhooks(builder, operator, monkeypatch):
    monkeypatch.setattr("chat.web.views.waiting.WAIT_SECONDS", 0)
    journey = publish_journey(KIND).journey
    journey.webhooks.create(url="http://127.0.0.1:1/")
    builder.edit("kind", question="A new wording?")
    address = operator.post(page_of(journey, "build/preview/")).url
    assert "A new wording?" in operator.get(address).text
    operator.post(
        f"{address}calls/{Interview.objects.get().conversation.calls.get().call_id}/", selected="Retail"
    )
    operator.post(f"{address}confirm/", revision="1")

    assert (Interview.objects.get().status, Delivery.objects.count()) == ("completed", 0)
    assert "0 interviews" in operator.get(page_of(journey, "inbox/")).text
    visitor = guest()
    assert "Kind?" in visitor.get(visitor.post("/j/test/").url).text


@pytest.mark.parametrize("steps", [0, 3], ids=["out of a repeat", "through one"])
def test_an_item_that_meets_its_namesake_never_takes_its_answers(builder, steps):
    kids = ask("kids", "group", repeat={}, questions=[ask("name", question="Child?")])
    publish_journey(kids, ask("name", question="Adult?"), ask("bye", question="Bye {name}?"), format=2)
    name = "name"
    for _ in range(steps):
        name = builder.do("up", name).context["item_name"]
    if not steps:
        builder.edit("kids", repeat=None)
    builder.publish()
    keys = {node.words: node.name for node in builder.draft.nodes}
    assert (keys["Adult?"], keys["Bye {name}?"]) == ("name", "bye") and keys["Child?"] != "name"


def test_nothing_new_takes_a_value_or_a_key_that_meant_something_else(builder):
    publish_journey(NAME, ask("who", "choice", options=[{"value": "Day", "label": "Night"}, "Any"]))
    builder.edit("who", options__0__label="")
    builder.do("delete", "name")
    builder.publish()
    builder.edit("who", options__1__label="Day")
    assert builder.publish()["questions"][0]["options"][1] == {"label": "Day", "value": "Day_2"}
    builder.edit("-", hidden="name")
    assert "once went by" in builder.review().text


def test_half_made_items_can_still_be_opened(builder):
    publish_journey(NAME)
    builder.edit("-", hidden="customer id")
    grid = builder.add("matrix", "name", rows__0__label="Food", default="Food: good", rows__0__data="1e400")
    assert (
        builder.edit(grid, do="add s-when").status_code
        == builder.edit("name", do="add s-when").status_code
        == 200
    )


def test_labels_that_are_retyped_in_another_order_or_after_a_removal_keep_their_answers(builder):
    publish_journey(
        ask(
            "where",
            "choice",
            options=[{"value": 1, "label": "North"}, {"value": 2, "label": "South"}, "West"],
        )
    )
    builder.edit("where", options__0__label="South", options__1__label="North", options__2__label="")
    builder.edit("where", options__2__label="West")
    assert builder.publish()["questions"][0]["options"] == [
        {"label": "South", "value": 2},
        {"label": "North", "value": 1},
        "West",
    ]
    builder.edit("where", options__0__label="North", options__1__label="East")
    assert builder.publish()["questions"][0]["options"] == [{"label": "North", "value": 1}, "East", "West"]


def test_a_page_that_is_open_goes_on_saving_after_a_colleague_publishes(builder):
    publish_journey(NAME)
    new = builder.add("text", "name", question="Town?")
    page = builder.form(new)
    builder.publish()
    builder.edit(new, page, question="Which town?")
    assert builder.draft.by_name["town"].words == "Which town?"


def test_all_mistakes_are_listed_at_once_with_their_fields(builder):
    publish_journey(KIND, SEATS)
    builder.edit("kind", options__0__label="")
    assert (
        builder.review().context["mistakes"][0][1]
        == "Show when: It tests for an option that has been removed."
    )
    for name in ("choice", "matrix"):
        builder.add(name, "seats", question="Which?")
    assert {problem for _, problem in builder.review().context["mistakes"]} == {
        "Rows: This is required.",
        "Options: It needs options.",
    }


def test_the_outline_says_what_is_private_verbatim_or_followed_up(builder):
    publish_journey(
        ask("a", private=True), ask("b", verbatim=True), ask("c", probe={"goal": "Why"}), ask("d")
    )
    page = builder.page("d")
    for mark in [" · private", " · exact words", " · follows up", ""]:
        assert page.count(f"<small>Short text{mark}</small>") == 1
