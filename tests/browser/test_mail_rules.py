from playwright.sync_api import expect

from tests.browser.test_workspace import from_a_template


def test_a_rule_is_made_from_menus(new_page, guided_site, audit):
    page = new_page(timezone_id="Europe/Oslo")
    desk = from_a_template(page, guided_site, audit, "Support request")
    desk.open("Publish…")
    desk.press("Publish")
    desk.open("Settings")
    desk.open("Add a rule")
    desk.field("Email the answers to").fill("duty@example.org")
    desk.press("Add a condition")
    for subject in ["Email", "Urgency"]:
        before = desk.field("Test").element_handle()
        desk.field("Which answer").select_option(subject)
        before.wait_for_element_state("hidden")
    desk.field("Value").select_option(index=1)
    value = desk.field("Value").locator(":checked").inner_text()
    expect(page.get_by_label("Time zone")).to_be_hidden()
    desk.field("How often").select_option("One digest a day")
    desk.look()
    desk.press("Save the rule")

    expect(page.locator("#mail-rule-1 p")).to_have_text(
        [f"When “Urgency” is {value}", "duty@example.org", "In a daily digest, at 08:00 Europe/Oslo"]
    )
    desk.look()
