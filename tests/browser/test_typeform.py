"""An imported Typeform, answered on a phone, asks what a separate interpreter says that it would."""

import json
from random import Random

from playwright.sync_api import expect

from tests.browser.driver import PHONE, Chat
from tests.interview.definitions.typeform.generator import answers_to
from tests.interview.definitions.typeform.interpreter import OTHER, Play
from tests.interview.definitions.typeform.parts import (
    Imported,
    choices,
    compare,
    ending,
    field,
    form,
    jump,
    picked,
    required,
    rules,
)
from tests.support.interviewer import interviewer

VISIT = form(
    field("welcome", "statement", "Bring your *card*."),
    required("name"),
    required("reason", "multiple_choice", "Why, {{field:name}}?", choices=choices("Pain", "Checkup")),
    field("hurt", "group", fields=[required("level", "opinion_scale", steps=11), field("since", "date")]),
    required("smokes", "yes_no"),
    required("packs", "number"),
    field("aids", "multiple_choice", choices=choices("Cane", "Frame"), allow_multiple_selection=True),
    logic=[
        rules("reason", jump("smokes", picked("reason", "checkup"))),
        rules("smokes", jump("aids", compare("smokes", "is", False))),
    ],
    thankyou_screens=[ending("thanks")],
)


def enter(card, question, answer):
    def button(name):
        return card.get_by_role("button", name=name, exact=True)

    if answer is None:
        button("Skip").click()
    elif isinstance(answer, bool):
        button("Yes" if answer else "No").click()
    elif question["type"] in ("rating", "opinion_scale", "nps"):
        button(str(answer)).click()
    elif options := question.get("properties", {}).get("choices"):
        pick_options(card, options, answer)
    else:
        card.locator("[name=text]").fill(str(answer))
        button("Done").click()


def pick_options(card, options, answer):
    labels = {option["ref"]: " ".join(option["label"].split())[:100] for option in options}
    for pick in answer if isinstance(answer, list) else [answer]:
        if pick == OTHER:
            card.locator("summary").click()
            card.get_by_label("Your own answer").fill(OTHER["other"])
        else:
            exact = card.locator(".chip").get_by_text(labels[pick], exact=len(labels[pick]) < 100)
            exact.first.click()
    if isinstance(answer, list) or answer == OTHER:
        card.get_by_role("button", name="Done").click()


def answer_to_the_end(page, site, typeform, seed):
    """Returns how many questions were asked. Each card must be the one that the Typeform would show next."""
    (site.folder / "form.json").write_text(json.dumps(typeform))
    site.call("import_journey", site.folder / "form.json", "--slug", "imported", "--accept-losses")
    keys = {item.source_id: key for key, item in Imported(typeform).items.items()}
    answers, _hidden = answers_to(typeform, Random(seed))
    play, chat = Play(typeform, answers, {}), Chat.start_journey(page, site, "imported")
    asked = [ref for ref in play.shown if play.fields[ref]["type"] != "statement"]
    answered = "none"
    for ref in asked:
        card = page.locator(f"#messages form.card:not([id='{answered}'])")
        answered = card.get_attribute("id")
        [(key,)] = site.query(
            "SELECT input::json ->> 'fieldName' FROM chat_toolcall WHERE call_id = %s", answered[5:]
        )
        assert key == keys[ref]
        enter(card, play.fields[ref], answers.get(ref))
    chat.button("Confirm answers").click()
    expect(page.get_by_role("heading", name="Your answers are in")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    return len(asked)


def test_it_is_answered_to_the_end_by_one_route_in_guided_mode_and_by_another_with_a_model(
    new_page, guided_site, site, claude
):
    claude.add(interviewer)

    guided = answer_to_the_end(new_page(**PHONE), guided_site, VISIT, seed=1)
    assert claude.requests == []
    with_model = answer_to_the_end(new_page(**PHONE), site, VISIT, seed=5)

    assert guided != with_model and claude.requests
