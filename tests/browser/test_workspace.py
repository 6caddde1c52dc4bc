import json
from io import BytesIO

import openpyxl
from PIL import Image
from playwright.sync_api import expect
from standardwebhooks import Webhook

from tests.browser.driver import PHONE, Chat, sign_in
from tests.browser.workspace import Workspace
from tests.support.server import wait_for


def build_an_intake(desk):
    page = desk.page
    desk.field("Question").fill("What is your name?")
    desk.add("Number", "How old are you?")
    desk.field("Least").fill("0")
    desk.field("Most").fill("120")
    desk.add("Ending", "Please ask a parent to call us.")
    desk.show_when("How old are you?", "is less than", "18")
    desk.add("Choice", "Where does it hurt?")
    desk.field("Options 1").click()
    page.keyboard.type("Back\nKnee\n")
    page.get_by_text("Paste a list").click()
    desk.field("A list, with one on each line").fill("- Shoulder\n- Knee\n- Hip")
    page.get_by_role("button", name="Add these").click()
    expect(page.locator("#preview .chip")).to_have_text(["Back", "Knee", "Shoulder", "Hip"])
    desk.look()
    desk.add("Scale", "How bad is the pain in your ")
    desk.field("Put an earlier answer into the words").select_option("Where does it hurt?")
    page.keyboard.type("?")
    desk.field("From").fill("0")
    desk.field("To").fill("10")
    expect(page.locator("#preview legend")).to_have_text("How bad is the pain in your [Where does it hurt?]?")
    desk.add("Long text", "How did it start?")
    desk.show_when("How bad is the pain in your …?", "is at least", "7")
    desk.saved()
    desk.look()
    desk.add("Yes or no", "Have you been here before?")
    desk.add("Date", "When did it begin?")
    desk.add("Email address", "What is your email address?")
    for words in [
        "What is your job?",
        "Which town do you live in?",
        "Who is your doctor?",
        "Who insures you?",
    ]:
        desk.add("Short text", words)
        desk.field("Required").uncheck()
    desk.add("Ending", "Thank you. See you soon.")
    desk.add("Group or repeat", "Medicine")
    page.get_by_label("Repeat it").check()
    desk.field("Most entries").fill("5")
    desk.field("Heading or first question").fill("Do you take any medicines?")
    desk.add("Short text", "What is it called?")
    desk.add("Number", "How many a day?")
    desk.add("Yes or no", "Does it help?")


def answer_it(phone, link):
    phone.page.goto(f"{link}?utm_source=poster")
    expect(phone.page.get_by_role("banner")).to_contain_text("Harbour Clinic")
    expect(phone.page.locator(".brand img")).to_have_js_property("naturalWidth", 480)
    expect(phone.button("Start")).to_have_css("background-color", "rgb(122, 31, 162)")
    phone.button("Start").click()
    phone.page.wait_for_url("**/c/*/")
    phone.reply("What is your name?", "José Example")
    phone.reply("How old are you?", "41")
    phone.tap("Where does it hurt?", "Knee")
    phone.tap("How bad is the pain in your Knee?", "3")
    phone.tap("Have you been here before?", "No")
    phone.reply("When did it begin?", "2026-03-04")
    phone.reply("What is your email address?", "jose@example.org")
    for words in ["What is your job?", "Which town", "Who is your doctor?", "Who insures you?"]:
        phone.tap(words, "Skip")
    phone.tap("Do you take any medicines?", "Yes")
    phone.reply("What is it called?", "Aspirin")
    phone.reply("How many a day?", "2")
    phone.tap("Does it help?", "Yes")
    phone.tap("another", "No")
    phone.page.get_by_role("button", name="Confirm").click()
    phone.sees("Thank you. See you soon.")


def test_an_intake_is_built_published_answered_shared_and_exported(
    new_page, start_server, endpoint, mailbox, audit
):
    server = start_server(
        DJANGO_SETTINGS_MODULE="tests.browser.settings",
        JOURNEY_SMTP_URL=mailbox.url,
        JOURNEY_ALLOW_PRIVATE_WEBHOOKS=1,
    )
    page = new_page(timezone_id="Europe/Oslo")
    desk = Workspace(page, audit)
    sign_in(page, server, "staff")
    page.get_by_role("link", name="Your journeys").click()
    page.locator("[data-zone='Europe/Oslo']").wait_for()
    desk.open("New journey")
    desk.look()
    desk.field("Title").fill("First visit")
    desk.press("Start writing")
    build_an_intake(desk)
    desk.open("Routes")
    expect(page.locator(".fork")).to_have_text(
        ["If “How old are you?” is less than 18", "If “How bad is the pain in your …?” is at least 7"]
    )
    desk.look()
    for tab in ["Versions", "Share", "Inbox", "Findings"]:
        desk.open(tab)
        expect(page.locator(".vacant")).to_be_visible()
        desk.look()

    desk.open("Settings")
    Image.new("RGB", (900, 300), "purple").save(logo := BytesIO(), "PNG")
    desk.field("Logo").set_input_files({"name": "a.png", "mimeType": "image/png", "buffer": logo.getvalue()})
    desk.field("Your name or business").fill("Harbour Clinic")
    desk.field("Colour").fill("#7a1fa2")
    desk.field("Email the answers to").fill("desk@example.org")
    desk.press("Save settings")
    desk.field("A new webhook’s address").fill(endpoint.url)
    desk.press("Add")
    desk.press("Send a test")
    expect(page.get_by_role("status")).to_contain_text("The test was accepted")
    secret = page.locator("code").inner_text()
    desk.look()

    desk.open("Build")
    desk.open("Publish…")
    expect(page.locator("main")).to_contain_text("It has 15 questions.")
    desk.look()
    desk.press("Publish")
    desk.look()
    phone = Chat(new_page(**PHONE))
    answer_it(phone, desk.field("Public link").input_value())
    wait_for(lambda: len(endpoint.received) == 2 and mailbox.received, "the webhook and the email")
    test, completed = (Webhook(secret).verify(*request) for request in endpoint.received)
    assert (test["type"], completed["data"]["answers"]["where_hurt"]["value"]) == ("webhook.test", "Knee")

    desk.open("People")
    desk.field("Their email address").fill("Front.Desk@example.org")
    desk.press("Invite")
    desk.look()
    wait_for(lambda: len(mailbox.received) == 2, "the invitation")
    viewer = Workspace(new_page(timezone_id="Asia/Tokyo"), audit)
    viewer.page.goto(mailbox.received[1][1].get_content().split()[-1])
    viewer.look()
    viewer.open("Create my account")
    viewer.field("Your name").fill("Front Desk")
    for box in viewer.page.get_by_label("password").all():
        box.fill("a long pass phrase")
    viewer.look()
    viewer.press("Create my account")
    expect(viewer.page.locator("tbody th")).to_contain_text("JST")
    expect(viewer.page.get_by_role("link", name="Build")).to_have_count(0)
    viewer.field("Search").fill("JOSE")
    viewer.press("Search")
    viewer.page.get_by_text("Export").click()
    with viewer.page.expect_download() as download:
        viewer.page.get_by_role("link", name="Excel, with labels").click()
    book = openpyxl.load_workbook(BytesIO(download.value.path().read_bytes()))
    row = dict(zip(*book["Answers"].values, strict=True))
    assert (row["What is your name?"], row["How old are you?"], row["Medicine"]) == ("José Example", 41, 1)
    assert "Started (Asia/Tokyo)" in row and [*book["Medicine"].values][1][1:] == (1, "Aspirin", 2, "Yes")

    desk.open("Findings")
    expect(page.get_by_role("row", name="Knee 1 100%")).to_be_visible()
    desk.look()
    desk.open("Inbox")
    page.get_by_text("Filters", exact=True).click()
    desk.field("Answer").select_option("How old are you?")
    desk.field("Test").select_option("is more than")
    desk.field("Value").fill("40")
    desk.look()
    desk.press("Apply filters")
    desk.field("Tick all on this page").check()
    desk.look()
    desk.field("The tag").fill("Call back")
    desk.press("Tag")
    page.locator("tbody th a").click()
    desk.field("A new note").fill("Rang on Monday.")
    desk.press("Add note")
    page.get_by_text("Transcript").click()
    desk.look()
    page.emulate_media(media="print")
    expect(page.get_by_text("How bad is the pain in your Knee?").first).to_be_visible()
    expect(page.get_by_role("navigation")).to_have_count(0)
    page.emulate_media(media="screen")
    desk.press("Erase")
    desk.look()
    desk.press("Yes, erase")
    assert phone.page.reload().status == 404
    desk.open("People")
    desk.open("Activity log")
    expect(page.get_by_role("row", name="Exported")).to_contain_text("front.desk@example.org")
    desk.look()


def from_a_template(page, site, audit, name):
    desk = Workspace(page, audit)
    sign_in(page, site, "staff")
    page.goto(f"{site.url}/manage/new/")
    with page.expect_navigation():
        page.get_by_role("button", name=name).click()
    return desk


def test_items_move_by_drag_and_by_keyboard_and_a_deletion_is_undone(page, guided_site, audit):
    desk = from_a_template(page, guided_site, audit, "How did we do?")
    first, second, third, *rest = desk.outline
    lines = page.locator("#outline [data-item]")
    with page.expect_navigation():
        lines.nth(2).drag_to(lines.nth(0), target_position={"x": 20, "y": 4})
    assert desk.outline == [third, first, second, *rest]
    for _ in range(2):
        expect(page.locator("#chosen")).to_be_focused()
        with page.expect_navigation():
            page.keyboard.press("Alt+ArrowDown")
    assert desk.outline == [first, second, third, *rest]

    desk.press("Delete")
    expect(page.get_by_role("status").last).to_contain_text("These depend on it, so check them: “To improve”")
    desk.look()
    desk.press("Undo")
    assert desk.outline == [first, second, third, *rest]
    desk.open("Publish…")
    desk.press("Publish")

    desk.open("Build")
    desk.choose(second)
    desk.field("Columns 1").fill("")
    desk.saved()
    desk.field("Columns 1").fill("Bad")
    desk.open("Publish…")
    expect(page.locator("ins")).to_have_text(["Bad, Fair, Good, Excellent", "Bad"])
    desk.look()
    desk.press("Publish")
    file = json.loads(page.request.get(page.url.replace("share/", "journey.json")).text())
    assert file["questions"][1]["options"][0] == {"label": "Bad", "value": "Poor"}

    desk.open("Inbox")
    desk.open("Fill one in")
    desk.press("Start")
    with page.expect_navigation():
        page.locator(".star").nth(3).click()
    for box in page.get_by_role("radio", name="Good").all():
        box.check()
    desk.look()
    desk.press("Done")
    desk.press("10")
    desk.field("What did you like most?").fill("The tea")
    desk.press("Done")
    desk.look()
    desk.press("Confirm their answers")
    expect(page.locator("main")).to_contain_text("filled in by staff")
    desk.open("Findings")
    expect(page.get_by_role("region", name="Would recommend")).to_contain_text("+100")
    desk.look()
    for name in ["Build", "Versions"]:
        desk.open(name)
    page.get_by_role("link", name="Version 2").click()
    desk.look()
    desk.open("Journeys")
    desk.look()
    desk.open("Account")
    desk.look()


def test_two_people_editing_one_question_keep_both_changes_or_are_told(new_page, guided_site, audit):
    one = from_a_template(new_page(), guided_site, audit, "Support request")
    other = Workspace(new_page(), audit)
    sign_in(other.page, guided_site, "staff")
    other.page.goto(one.page.url)
    one.field("Question").fill("What is it about?")
    one.saved()
    other.field("Options 2").fill("Invoices")
    other.saved()
    other.field("Question").fill("How can we help?")
    expect(other.page.get_by_role("alert")).to_contain_text("Theirs is: What is it about?")
    other.page.get_by_role("button", name="Keep mine").click()
    other.saved()

    one.page.reload()
    expect(one.field("Question")).to_have_value("How can we help?")
    expect(one.field("Options 2")).to_have_value("Invoices")


def test_the_builder_works_without_javascript(new_page, guided_site, audit):
    desk = from_a_template(new_page(java_script_enabled=False), guided_site, audit, "Event registration")
    desk.choose("Is there anything that you do not eat?")
    desk.field("Options 6").fill("Fish")
    desk.page.get_by_role("button", name="Add a condition").first.click()
    desk.field("Which answer").select_option("Coming")
    desk.press("Save")
    desk.open("Routes")

    expect(desk.page.locator(".fork")).to_have_text(["If “Coming” is No", "If “Coming” is Yes"])
