import csv
import json
from io import BytesIO

from PIL import Image
from playwright.sync_api import expect
from standardwebhooks import Webhook

from tests.browser.driver import PHONE, Chat, sign_in
from tests.support.server import wait_for


def test_an_operators_week(page, new_page, start_server, endpoint, mailbox):
    server = start_server(JOURNEY_SMTP_URL=mailbox.url, JOURNEY_ALLOW_PRIVATE_WEBHOOKS=1)
    sign_in(page, server, "staff")

    def press(name):
        with page.expect_navigation():
            page.get_by_role("button", name=name, exact=True).click()

    def open_tab(name):
        page.get_by_role("link", name=name, exact=True).click()

    # Write.
    page.goto(f"{server.url}/admin/interview/journey/add/")
    page.get_by_label("Title").fill("First visit")
    press("Start writing")
    page.get_by_label("Your name or business").fill("Harbour Clinic")
    page.get_by_label("Consent").fill("I agree to be contacted.")
    page.get_by_label("Accent colour").fill("#7A1FA2")
    page.locator("#question-0").get_by_label("Question", exact=True).fill("What is your name?")
    press("Add a question")
    second = page.locator("#question-1")
    second.get_by_label("Question", exact=True).fill("Where does it hurt?")
    second.get_by_label("Type").select_option("Choice")
    press("Preview")
    expect(second).to_contain_text("It needs options.")
    second.get_by_label("Options", exact=True).fill("Back | Neck to hips\nKnee")

    # Preview.
    press("Preview")
    page.get_by_label("I agree").check()
    press("Start")
    Chat(page).reply("What is your name?", "Pat Example")
    Chat(page).sees("Where does it hurt?")

    # Publish, with a logo, a webhook and an address for mail.
    page.goto(f"{server.url}/admin/interview/journey/")
    open_tab("First visit")
    open_tab("Settings")
    Image.new("RGB", (900, 300), "purple").save(logo := BytesIO(), "PNG")
    page.get_by_label("Logo").set_input_files(
        {"name": "logo.png", "mimeType": "image/png", "buffer": logo.getvalue()}
    )
    page.get_by_label("Email to").fill("desk@example.org")
    page.get_by_text("Add another Webhook").click()
    page.locator("[name=webhooks-0-url]").fill(endpoint.url)
    press("Save")
    secret = page.locator("code", has_text="whsec_").inner_text()
    open_tab("Edit")
    press("Publish")
    link = page.get_by_label("Public link").input_value()

    # It is answered on a phone.
    phone = Chat(new_page(**PHONE))
    phone.page.goto(f"{link}?utm_source=poster")
    expect(phone.page.get_by_role("banner")).to_contain_text("Harbour Clinic")
    expect(phone.page.locator(".brand img")).to_have_js_property("naturalWidth", 480)
    expect(phone.button("Start")).to_have_css("background-color", "rgb(122, 31, 162)")
    phone.page.get_by_label("I agree").check()
    phone.button("Start").click()
    phone.page.wait_for_url("**/c/*/")
    phone.reply("What is your name?", "=Marzipan")
    phone.tap("Where does it hurt?", "Knee")
    phone.page.get_by_role("button", name="Confirm").click()

    # The webhook and the email arrive.
    wait_for(lambda: endpoint.received and mailbox.received, "the webhook and the email")
    event = Webhook(secret).verify(*endpoint.received[0])
    assert [answer["value"] for answer in event["data"]["answers"].values()] == ["=Marzipan", "Knee"]
    assert mailbox.received[0][0] == ["desk@example.org"] and "Knee" in mailbox.received[0][1].get_content()

    # Read and export.
    open_tab("Dashboard")
    expect(page.locator(".tiles dd").nth(1)).to_have_text("1 100%")
    expect(page.locator(".bars li", has_text="Knee")).to_contain_text("1 100%")
    open_tab("Inbox")
    exported = {}
    for kind in ("CSV", "JSON"):
        with page.expect_download() as download:
            open_tab(f"Export all as {kind}")
        exported[kind] = download.value.path().read_text("utf-8-sig")
    [row] = csv.DictReader(exported["CSV"].splitlines())
    assert (row["is_your_name"], row["utm_source"]) == ("'=Marzipan", "poster")
    assert [interview["id"] for interview in json.loads(exported["JSON"])] == [phone.id]

    # Erase.
    page.locator("tbody th a").click()
    expect(page.get_by_role("region", name="Answers")).to_contain_text("Marzipan")
    press("Erase")
    press("Yes, erase")
    expect(page.get_by_text("0 interviews")).to_be_visible()
    assert phone.page.reload().status == 404
    assert len(endpoint.received) == len(mailbox.received) == 1
