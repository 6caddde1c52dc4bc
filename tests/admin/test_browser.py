from playwright.sync_api import expect

from chat.engine.core.parts import Reasoning
from chat.interview.question_types.base.question import FormData
from chat.interview.respondent.commands import correct_answer
from chat.models import Conversation, Setup
from tests.admin.records import LIST, Record, call, card, staff

HOSTILE = '"></pre><script>throw 1</script><img src=x onerror=alert(1)><b hx-get=/x>[a](javascript:alert(1))'
LIVE_MARKUP = "#container :is(script:not([src]), img[src=x], [onerror], [hx-get], [href^=javascript])"


def test_hostile_text_stays_text_and_fits_a_phone(new_page, start_server, client, settings):
    record = Record.interview().send(HOSTILE).fail(HOSTILE).send("x" * 300)
    record.reply(
        Reasoning(HOSTILE), HOSTILE, call(HOSTILE, HOSTILE), card(HOSTILE, [HOSTILE, "B"]), notes=[HOSTILE]
    )
    record.tap(selected=[HOSTILE], other=HOSTILE).reply(f"```\n{'y' * 300}\n```")
    correct_answer(record.visitor, record.id, key="companyName", posted=FormData({"text": [HOSTILE]}))
    Conversation.objects.update(title=HOSTILE)
    Setup.objects.update(instructions=HOSTILE)
    client.force_login(staff("view", "delete"))
    server = start_server(JOURNEY_DATA_DIR=settings.JOURNEY_DATA_DIR)  # For the same secret key.
    page = new_page(viewport={"width": 390, "height": 780})
    page.context.add_cookies([{"name": "sessionid", "value": client.session.session_key, "url": server.url}])

    def is_inert(*places):
        for place in places:
            expect(page.locator(place, has_text="<script>throw 1</script>")).not_to_have_count(0)
        expect(page.locator(LIVE_MARKUP)).to_have_count(0)
        assert page.evaluate("document.documentElement.scrollWidth") <= 390

    page.goto(server.url + LIST)
    is_inert(".field-name")
    page.locator(".field-name a").click()
    page.wait_for_url("**/change/")
    page.locator(".record details").evaluate_all("(all) => all.forEach((one) => { one.open = true; })")
    is_inert(
        "h1", ".bubble", ".thinking", ".call pre", ".asked", ".picked", "#runs", "#setup", "#agent-panel"
    )
    page.get_by_role("link", name="Delete").click()
    is_inert("#deleted-objects")
    page.get_by_role("button", name="Yes, I’m sure").click()
    expect(page.get_by_text("0 conversations")).to_be_visible()
