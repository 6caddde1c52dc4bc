"""A journey in a page of another site: Journey is on 127.0.0.1, and the host on localhost."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

from tests.browser.driver import PHONE, Chat
from tests.support.browser import chromium_only

HOST_SCRIPT = """
window.heard = [];
window.messages = [];
for (const name of ["start", "progress", "complete"]) {
  document.addEventListener(`journey:${name}`, ({ detail }) => heard.push([name, detail]));
}
addEventListener("message", ({ data }) => messages.push(data));
"""
HOST_STYLES = (
    "body { margin: 1rem auto; padding: 0 1rem; max-width: 44rem } button, iframe { color: red !important }"
)
QUESTIONS = [
    {"key": "sleep", "type": "choice", "question": "How do you sleep?", "options": ["Soundly", "Badly"]},
    {"key": "food", "question": {"en": "What do you eat?", "es": "¿Qué come?"}},
    {"key": "letter", "type": "file", "question": "Your referral?"},
]


@contextmanager
def host_site(journey_url):
    """Serves pages with the script tag under a strict policy, and yields its origin."""
    tag = f'<script src="{journey_url}/embed.js" data-journey="embedded"'
    pages = {
        "/": f'{tag} data-hidden-patient_id="42"></script>',
        "/popup": f'{tag} data-mode="popup" data-label="Register"></script>',
        "/booking": f'<script src="{journey_url}/embed.js" data-journey="booking"></script>',
        "/booked": "<p>Booked</p>",
        "/workspace": "".join(f'<iframe src="{journey_url}/{one}/"></iframe>' for one in ["manage", "admin"]),
    }
    head = '<!doctype html><html lang="en"><meta name="viewport" content="width=device-width">'
    head += '<link rel="stylesheet" href="/host.css"><script src="/host.js"></script><h1>Palm Clinic</h1>'
    files = {path: ("text/html", f"{head}{body}<p>Opening hours</p>") for path, body in pages.items()}
    files |= {"/host.js": ("text/javascript", HOST_SCRIPT), "/host.css": ("text/css", HOST_STYLES)}
    policy = f"default-src 'self'; script-src 'self' {journey_url}; frame-src {journey_url}"

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            media_type, text = files.get(self.path.partition("?")[0], ("text/plain", ""))
            self.send_response(200)
            self.send_header("Content-Type", media_type)
            self.send_header("Content-Security-Policy", f"{policy}; require-trusted-types-for 'script'")
            self.end_headers()
            self.wfile.write(text.encode())

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://localhost:{server.server_port}"
        server.shutdown()


@pytest.fixture(scope="module")
def host(guided_site):
    assert "//127.0.0.1:" in guided_site.url
    with host_site(guided_site.url) as origin:
        ending = {"key": "end", "type": "ending", "text": "Thanks.", "redirect": f"{origin}/booked"}
        shared = {"format": 2, "embed": [origin], "hidden": ["patient_id"]}
        for slug, questions in [("embedded", QUESTIONS), ("booking", [QUESTIONS[0], ending])]:
            title = {"en": "New patient", "es": "Paciente nuevo"}
            file = guided_site.folder / f"{slug}.json"
            file.write_text(json.dumps({**shared, "slug": slug, "title": title, "questions": questions}))
            guided_site.call("import_journey", file)
        yield origin


def block_third_party_cookies(page):
    controls = {
        "enableThirdPartyCookieRestriction": True,
        "disableThirdPartyCookieMetadata": True,
        "disableThirdPartyCookieHeuristics": True,
    }
    session = page.context.new_cdp_session(page)
    session.send("Network.enable")
    session.send("Network.setCookieControls", controls)
    return page


def frame_of(page):
    return page.locator("iframe").element_handle().content_frame()


def chat_in(page):
    return Chat(page.frame_locator("iframe"))


def keeps_an_ordinary_cookie(frame):
    return frame.evaluate(
        "(document.cookie = 'probe=1; SameSite=None; Secure', document.cookie.includes('probe'))"
    )


def height(page):
    return page.locator("iframe").bounding_box()["height"]


@chromium_only("Playwright cannot click in another site's frame.")
def test_a_whole_interview_runs_in_place_with_third_party_cookies_blocked(page, host, guided_site):
    block_third_party_cookies(page).goto(f"{host}/?utm_source=poster&session=private")
    chat = chat_in(page)
    expect(chat.button("Start")).to_be_visible()
    assert not keeps_an_ordinary_cookie(frame_of(page))
    assert "private" not in frame_of(page).url
    frame_of(page).wait_for_function("() => Math.abs(document.body.scrollHeight - innerHeight) <= 1")
    expect(page.locator("iframe")).not_to_have_css("color", "rgb(255, 0, 0)")

    chat.button("Start").click()
    page.wait_for_function("() => heard.length === 2")
    chat.tap("How do you sleep?", "Soundly")
    page.wait_for_function("() => heard.length === 3")
    assert page.evaluate("heard") == [
        ["start", {"journey": "embedded"}],
        ["progress", {"journey": "embedded", "answered": 0, "total": 3}],
        ["progress", {"journey": "embedded", "answered": 1, "total": 3}],
    ]

    page.reload()
    chat.reply("What do you eat?", "marzipan")
    letter = {"name": "letter.txt", "mimeType": "text/plain", "buffer": b"Dear doctor"}
    chat.card("Your referral?").locator("[type=file]").set_input_files(letter)
    chat.card("Your referral?").locator("button.primary").click()
    review = chat.page.locator("#review")
    with page.expect_download() as download:
        review.get_by_role("link", name="letter.txt").click()
    assert download.value.suggested_filename == "letter.txt"
    assert download.value.path().read_bytes() == b"Dear doctor"
    review.locator("a[href$='/food/']").click()
    chat.page.locator("#dialog").get_by_role("textbox").fill("toffee")
    chat.page.locator("#dialog button.primary").click()
    expect(review).to_contain_text("toffee")
    assert 480 < height(page) < page.viewport_size["height"]
    chat.button("Confirm answers").click()
    page.wait_for_function("() => heard.at(-1)[0] === 'complete'")

    conversation_id = frame_of(page).url.split("/")[4]
    stored = "SELECT status, utm, hidden FROM interview_interview WHERE conversation_id = %s"
    assert guided_site.query(stored, conversation_id) == [
        ("completed", {"utm_source": "poster"}, {"patient_id": "42"})
    ]
    assert "start" not in [name for name, _ in page.evaluate("heard")]
    (cookie,) = page.context.cookies()
    assert cookie["httpOnly"] and cookie["partitionKey"] == "http://localhost"
    seen = page.locator("iframe").evaluate(
        "(frame) => JSON.stringify([messages, document.cookie, frame.src])"
    )
    assert [
        word for word in ["marzipan", "toffee", "letter", conversation_id, cookie["value"]] if word in seen
    ] == []

    chat.page.get_by_role("button", name="Show answers").click()
    with page.expect_download() as download:
        chat.page.get_by_role("link", name="Markdown").click()
    assert "toffee" in download.value.path().read_text()
    chat.page.get_by_role("link", name="Erase everything").click()
    chat.button("Erase it").click()
    expect(chat.page.get_by_role("heading", name="It is erased")).to_be_visible()
    assert page.url.startswith(host) and guided_site.query(stored, conversation_id) == []


@chromium_only("Playwright cannot click in another site's frame.")
def test_a_popup_fills_a_phone_switches_language_and_gives_focus_back(new_page, host):
    page = block_third_party_cookies(new_page(**PHONE))
    page.goto(f"{host}/popup?lang=es")
    launcher, chat = page.get_by_role("button", name="Register"), chat_in(page)
    launcher.click()
    expect(chat.page.get_by_role("heading")).to_have_text("Paciente nuevo")
    expect(page.locator("iframe")).to_be_focused()
    assert page.locator("iframe").bounding_box() == {"x": 0, "y": 0, **PHONE["viewport"]}

    chat.page.locator("form .primary").click()
    page.wait_for_function("() => heard.length")  # A tap before the scripts have run would load another page.
    chat.tap("How do you sleep?", "Badly")
    chat.sees("¿Qué come?")
    chat.page.locator("[data-language]").click()
    page.keyboard.press("Escape")  # Only the menu closes.
    chat.page.locator("[data-language]").click()
    chat.button("English").click()
    expect(chat.page.locator("html.in-popup")).to_have_attribute("lang", "en")
    chat.sees("What do you eat?")

    chat.box.press("Escape")
    expect(page.locator("iframe")).to_be_hidden()
    expect(launcher).to_be_focused()
    launcher.click()
    chat.sees("What do you eat?")
    page.get_by_role("button", name="Close").click()
    expect(launcher).to_be_focused()
    assert [name for name, _ in page.evaluate("heard")].count("start") == 1


@chromium_only("Playwright cannot click in another site's frame.")
def test_an_endings_link_takes_the_whole_window(page, host):
    page.goto(f"{host}/booking")
    chat = chat_in(page)
    expect(chat.button("Start")).to_be_visible()
    assert keeps_an_ordinary_cookie(frame_of(page))  # So it is the blocking that drops it in the other tests.
    chat.button("Start").click()
    chat.tap("How do you sleep?", "Badly")
    chat.button("Confirm answers").click()
    page.wait_for_url(f"{host}/booked")
    expect(page.locator("body")).to_contain_text("Booked")


@chromium_only("It knows a refused frame by Chromium's error page.")
def test_a_site_that_is_not_listed_is_refused_and_so_is_the_workspace(page, host, guided_site):
    # A context of its own, since the fixture's would fail the test for the refusals that it expects.
    visitor = page.context.browser.new_page()
    with host_site(guided_site.url) as unlisted:
        for address, frames in [(unlisted, 1), (f"{host}/workspace", 2)]:
            with visitor.expect_console_message(lambda message: "frame-ancestors" in message.text):
                visitor.goto(address)
            visitor.wait_for_load_state()
            assert [frame.url for frame in visitor.frames[1:]] == ["chrome-error://chromewebdata/"] * frames
            assert visitor.evaluate("messages") == []


@chromium_only("Playwright cannot click in another site's frame.")
def test_a_frame_with_no_cookies_at_all_offers_a_new_tab(page, host, guided_site):
    def drop_cookies(route):
        response = route.fetch(max_redirects=0)
        page.context.clear_cookies()
        route.fulfill(
            response=response, headers={k: v for k, v in response.headers.items() if k != "set-cookie"}
        )

    page.route("**/j/embedded/embed/*", drop_cookies)
    page.goto(f"{host}/?utm_source=poster")
    with page.expect_popup() as opened:
        chat_in(page).page.get_by_role("link", name="Open in a new tab").click()
    chat = Chat(opened.value)
    chat.button("Start").click()
    chat.tap("How do you sleep?", "Badly")
    stored = guided_site.query(
        "SELECT utm, hidden FROM interview_interview WHERE conversation_id = %s", chat.id
    )
    assert stored == [({"utm_source": "poster"}, {"patient_id": "42"})]


def test_a_person_who_moves_but_answers_nothing_counts_as_begun(page, host, guided_site):
    chat = Chat.start_journey(page, guided_site, "embedded")
    page.wait_for_load_state()
    is_counted = "SELECT journey_id IS NOT NULL FROM interview_interview WHERE conversation_id = %s"
    assert guided_site.query(is_counted, chat.id) == [(False,)]
    page.keyboard.press("Tab")
    expect(page.locator("[data-awaits-person]")).to_have_count(0)
    assert guided_site.query(is_counted, chat.id) == [(True,)]
