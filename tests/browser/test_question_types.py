"""Every type's own control, on a phone, with JavaScript and without."""

import json

import pytest
from playwright.sync_api import expect

from tests.browser.driver import PHONE, Chat
from tests.interview.forms import CLINIC, EVERY_TYPE

VALUES = {
    "code": "AB12",
    "story": "One.\nTwo.",
    "weight": 70,
    "rent": {"amount": "950", "currency": "EUR", "period": "month"},
    "site": None,
    "email": "a@example.org",
    "phone": "+442079460958",
    "home": {"street": "9 Elm Row", "city": "Bath"},
    "day": "2027-03-04",
    "at": "09:30",
    "back": "2027-03-05T18:00",
    "town": "t431",
    "stops": ["Stop 42", "Stop 77"],
    "room": "Salmon",
    "stars": 4,
    "nps": 10,
    "order": ["Speed", "Price", "Comfort"],
    "grid": {"Food": "Good", "Staff": "Fair"},
    "terms": True,
}


@pytest.fixture(scope="module")
def site(guided_site):
    for slug, questions in [("types", EVERY_TYPE), ("clinic", CLINIC)]:
        document = {"slug": slug, "title": slug.title(), "hidden": ["patient_id"], "questions": questions}
        (guided_site.folder / "form.json").write_text(json.dumps(document))
        guided_site.call("import_journey", guided_site.folder / "form.json")
    return guided_site


def exported(site, slug, chat):
    [found] = [one for one in json.loads(site.call("export_answers", slug)) if one["id"] == chat.id]
    return {key: answer["value"] for key, answer in found["answers"].items()}


def answer_every_type(chat, *, scripted, look=lambda name: None):
    """`look` is called at each card."""
    page = chat.page

    def card(name):
        expect(found := chat.card(f"{name}?")).to_be_visible()
        look(name)
        return found

    def enter(name, text):
        card(name).get_by_label(f"{name}?").fill(text)
        chat.button("Done").click()

    def search(words):
        page.get_by_role("searchbox").fill(words)
        if not scripted:
            chat.button("Search").click()

    enter("Code", "nonsense")
    expect(page.get_by_text("A code looks like AB12.")).to_be_visible()
    expect(chat.card("Code?").get_by_role("textbox")).to_have_value("nonsense")
    enter("Code", "AB12")
    enter("Story", "One.\nTwo.")
    card("Weight").get_by_role("spinbutton").press("Enter")
    enter("Rent", "950")
    card("Site").get_by_role("button", name="Skip").click()
    enter("Email", "a@example.org")
    enter("Phone", "020 7946 0958")
    card("Home").get_by_label("Street address").fill("9 Elm Row")
    chat.button("Done").click()
    expect(page.get_by_text("This is missing: Town or city.")).to_be_visible()
    page.get_by_label("Town or city").fill("Bath")
    chat.button("Done").click()
    enter("Day", "2027-03-04")
    enter("At", "09:30")
    enter("Back", "2027-03-05T18:00")

    expect(card("Town").locator(".chip")).to_have_count(8)
    search("431")
    chat.button("Town 431").click()
    card("Stops")
    for number in (42, 77):
        search(str(number))
        page.get_by_role("checkbox", name=f"Stop {number}").check()
    chat.button("Done").click()

    expect(card("Room").get_by_alt_text("The floor plan")).to_have_js_property("naturalWidth", 120)
    chat.button("Salmon").click()
    card("Stars").get_by_role("button", name="4", exact=True).click()
    card("Nps").get_by_role("button", name="10", exact=True).click()
    card("Order")
    if scripted:
        chat.button("Move Speed up").click()
    else:
        page.get_by_label("Place of Speed").select_option("1")
        page.get_by_label("Place of Price").select_option("2")
    chat.button("Done").click()
    card("Grid").get_by_role("radiogroup", name="Food").get_by_label("Good").check()
    page.get_by_role("radiogroup", name="Staff").get_by_label("Fair").check()
    chat.button("Done").click()
    letter = {"name": "letter.txt", "mimeType": "text/plain", "buffer": b"Dear all"}
    card("Letter").get_by_label("Letter?").set_input_files(letter)
    chat.button("Done").click()
    card("Terms").get_by_role("button", name="I agree").click()
    expect(chat.button("Confirm answers")).to_be_visible()
    look("Review")


@pytest.mark.parametrize("scripted", [True, False], ids=["with JavaScript", "without"])
def test_each_type_is_answered_by_its_control(site, new_page, audit, scripted):
    chat = Chat.start_journey(new_page(**PHONE, java_script_enabled=scripted), site, "types")

    def look(name):
        if scripted:
            audit(chat.page)
            assert chat.page.evaluate("scroller.scrollWidth <= scroller.clientWidth"), name

    answer_every_type(chat, scripted=scripted, look=look)

    if scripted:
        chat.equals_a_reloaded_page()
    values = exported(site, "types", chat)
    assert (values.pop("letter")["name"], values) == ("letter.txt", VALUES)


def test_entries_are_edited_and_removed_and_the_ending_leads_on(site, new_page):
    page = new_page(**PHONE)
    page.route("https://clinic.example/**", lambda route: route.fulfill(body="Booked"))
    page.goto(f"{site.url}/j/clinic/?patient_id=P%2017")
    page.get_by_role("button", name="Start").click()
    chat, review = Chat(page), page.locator("#review")
    chat.sees("In an emergency, call 112.")
    chat.reply("Age?", "12")
    chat.sees("Please ask a parent to call us.")
    review.get_by_role("link", name="Edit Age").click()
    page.get_by_role("dialog").get_by_role("spinbutton").press("ControlOrMeta+a")
    page.keyboard.type("21")
    chat.button("Save").click()

    chat.tap("Sleep?", "Never")
    chat.tap("Pain?", "3")
    chat.card("Allergies?").get_by_label("Nuts").check()
    chat.card("Allergies?").get_by_label("None of these").check()
    chat.tap("Allergies?", "Done")
    for question, name in [("Medicines?", "Aspirin"), ("Another medicine?", "Insulin")]:
        chat.tap(question, "Yes")
        chat.card("Name?").get_by_role("textbox").fill(name)
        chat.tap("Name?", "Done")
    chat.tap("Another medicine?", "No")
    review.get_by_role("link", name="Remove Medicines 1").click()
    chat.button("Remove").click()
    expect(review).not_to_contain_text("Aspirin")
    review.get_by_role("link", name="Edit Medicines 1 · Name").click()
    page.get_by_role("dialog").get_by_role("textbox").fill("Statin")
    chat.button("Save").click()
    expect(review).to_contain_text("Statin")
    values = exported(site, "clinic", chat)
    chat.button("Confirm answers").click()

    chat.sees("Thank you.")
    page.wait_for_url("https://clinic.example/book?id=P%2017")
    assert (values["allergies"], values["medicines"]) == (["none"], [{"name": "Statin"}])
