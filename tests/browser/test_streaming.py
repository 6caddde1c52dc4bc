import re

from playwright.sync_api import expect

from chat.testing import ErrorEvent, Hold, HttpError, Thinking, ToolUse, Turn
from tests.browser.driver import PHONE, Chat
from tests.support.interviewer import card

HOSTILE = (
    '<script>window.hit = 1</script> <img src=x onerror="window.hit = 1"> '
    '<b hx-get="/x" hx-trigger="load">b</b> '
    "</hx-partial></template> [link](javascript:window.hit=1) ![pixel](https://example.com/p.png)"
)


def test_markdown_and_collapsed_thinking_end_equal_to_a_reloaded_page(page, site, claude):
    text = "Intro.\n\n- one\n\n- two\n\n| A |\n|---|\n| 1 |\n\n"
    text += "```py\nx = 1\n\ny = 2\n```\n\nSee [this][1].\n\n[1]: /x"
    claude.add(Turn(Thinking("Let me see."), text, pace=0.02))
    chat = Chat.start_assistant(page, site)
    chat.send("Go")
    expect(page.get_by_role("link", name="this")).to_be_visible()
    chat.is_idle()

    expect(chat.messages.get_by_role("listitem")).to_have_text(["one", "two"])
    expect(chat.messages.get_by_role("cell")).to_have_text("1")
    expect(chat.messages.locator("pre")).to_have_text("x = 1\n\ny = 2")
    expect(page.get_by_text("Let me see.")).to_be_hidden()
    chat.equals_a_reloaded_page()
    page.get_by_text("Thinking").click()
    expect(page.get_by_text("Let me see.")).to_be_visible()
    expect(page).to_have_title("Go · Journey")


def test_a_reload_and_a_second_tab_join_halfway_with_no_gap_or_repeat(page, site, claude):
    hold = Hold()
    claude.add(Turn("First half,\n\nstill ", hold, "going."))
    chat = Chat.start_assistant(page, site)
    chat.send("Go")
    chat.sees("still")
    page.reload()
    other = Chat(page.context.new_page())
    other.page.goto(page.url)
    for tab in (chat, other):
        expect(tab.page.locator(".prose p")).to_have_text(["First half,", "still"])
    hold.release()
    for tab in (chat, other):
        tab.is_idle()
        expect(tab.page.locator(".prose p")).to_have_text(["First half,", "still going."])


def test_a_selection_survives_more_paragraphs_an_open_fence_and_the_end(page, site, claude):
    holds = Hold(), Hold()
    claude.add(
        Turn(
            "Early words.\n\n```\nfirst line\n",
            holds[0],
            "second line\n\n",
            holds[1],
            "```\n\nLate.",
            pace=0.02,
        )
    )
    chat = Chat.start_assistant(page, site)
    chat.send("Go")
    chat.sees("first line")
    page.evaluate(
        """() => getSelection().setBaseAndExtent(
            document.querySelector(".prose p").firstChild, 6,
            document.querySelector(".prose code").firstChild, 5)"""
    )
    for hold, text in zip(holds, ["second line", "Late."], strict=True):
        hold.release()
        chat.sees(text)
    chat.is_idle()
    assert page.evaluate("() => getSelection().toString()").split() == ["words.", "first"]


def test_the_page_follows_only_a_reader_who_is_at_the_bottom(new_page, site, claude):
    hold = Hold()
    claude.add(Turn("A paragraph.\n\n" * 40 + "Middle.\n\n", hold, "Another one.\n\n" * 40 + "The end."))
    chat = Chat.start_assistant(page := new_page(**PHONE), site)
    chat.send("Go")
    expect(page.get_by_text("Middle.")).to_be_in_viewport()
    page.evaluate("() => scroller.scrollTo(0, 200)")
    hold.release()
    chat.sees("The end.")
    chat.is_idle()
    assert page.evaluate("() => scroller.scrollTop") == 200
    chat.button("Jump to the latest").click()
    expect(page.get_by_text("The end.").first).to_be_in_viewport()


def test_hostile_text_is_inert_in_replies_labels_and_messages(page, site, claude):
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    claude.add(Turn(HOSTILE, ToolUse(HOSTILE[:30].replace(" ", ""), {}), pace=0.01))
    claude.add(card(question=HOSTILE, options=[HOSTILE[:190], "Plain"], lead=HOSTILE), "Done.")
    chat = Chat.start_assistant(page, site)
    chat.send(HOSTILE)
    page.locator(".chip").first.click()
    chat.sees("Done.")
    expect(page.locator(".picks")).to_have_text(HOSTILE[:190])
    expect(chat.messages.locator("script, img, b, [hx-trigger], [href^=javascript]")).to_have_count(0)
    assert page.evaluate("() => window.hit") is None
    assert not [url for url in requested if url.endswith(("/x", "p.png"))]


def test_stop_keeps_the_partial_text_and_the_queued_message_is_answered_next(page, site, claude):
    claude.add(Turn("So far, so ", Hold(), "good."), "Second reply.")
    chat = Chat.start_assistant(page, site)
    chat.send("Go")
    chat.sees("So far, so")
    chat.send("And then?")
    expect(page.locator(".queued")).to_contain_text("Queued")
    chat.button("Stop").click()
    claude.hung_up.wait()
    expect(page.locator(".prose, .bubble")).to_have_text(["Go", "So far, so", "And then?", "Second reply."])
    expect(chat.button("Stop")).to_have_count(0)


def test_a_retry_is_visible_and_discards_the_partial_text(page, site, claude):
    failing, retried = Hold(), Hold()
    claude.add(Turn("False start ", failing, ErrorEvent()), Turn(retried, "The real reply."))
    chat = Chat.start_assistant(page, site)
    chat.send("Go")
    chat.sees("False start")
    failing.release()
    chat.sees("Trying again")
    expect(page.locator(".prose")).to_have_count(0)
    retried.release()
    expect(page.locator(".prose")).to_have_text(["The real reply."])


def test_a_failure_is_a_plain_sentence_with_retry(page, site, claude):
    claude.add(HttpError(400, "secret detail"), "Better now.")
    chat = Chat.start_assistant(page, site)
    chat.send("Go")
    chat.sees("Something went wrong")
    assert "secret detail" not in page.content()
    chat.button("Retry").click()
    chat.sees("Better now.")
    expect(chat.button("Retry")).to_have_count(0)


def test_long_blocks_grow_in_place_and_match_a_whole_render(page, site, claude):
    lines = range(1, 41)
    text = "```\n" + "".join(f"line {n} < {n + 1} of the code\n" for n in lines) + "```\n\n"
    text += "".join(f"{n}. An *item* of the list\n" for n in lines)
    text += "\n| A | B |\n|---|---|\n" + "".join(f"| row | number {n} |\n" for n in lines) + "\nThe end."
    claude.add(Turn(text, hold := Hold(), pace=0.002))
    chat = Chat.start_assistant(page, site)

    chat.send("Go")
    chat.sees("The end.")
    streamed = page.locator(".prose").inner_html()
    hold.release()
    chat.is_idle()
    page.reload()

    assert streamed == page.locator(".prose").inner_html()


def test_the_pages_scripts_are_small_compressed_and_cached_for_good(page, site):
    scripts = []
    page.on("response", lambda response: response.url.endswith(".js") and scripts.append(response))
    Chat.start_assistant(page, site)
    page.wait_for_load_state()

    headers = {script.url: script.headers for script in scripts}
    assert all(re.search(r"/static/[0-9a-f]{12}/", url) for url in headers)
    assert all(
        "immutable" in h["cache-control"] and h["content-encoding"] == "gzip" for h in headers.values()
    )
    assert 15_000 < sum(int(h["content-length"]) for h in headers.values()) < 25_000
