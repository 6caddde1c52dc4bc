"""Whether a call is public is decided from its effect, for every tool."""

from datetime import UTC, datetime

import pytest

from chat.agents import in_database, tool
from chat.editor.agent import Editor
from chat.editor.models import Image, MenuItem, Page, Post, Section
from chat.models import ToolCall
from chat.testing import ToolUse
from tests.editor.seen import public_site, site_tables
from tests.web.views.people import Person

# For each tool, calls that would reach the public if it had any way to. A new tool needs a row.
ATTEMPTS = {
    "search_site": [{"query": "bake"}],
    "read": [{"kind": "page", "id": "@draft"}, {"kind": "menu"}],
    "save_page": [
        {"id": "@draft", "slug": "home"},
        {"id": "@draft", "state": "published"},
        {"id": "@public", "slug": "prices"},
        {"id": "@public", "title": "Pricing"},
        {"id": "@archived", "sections": [{"image_id": "@shown"}]},
    ],
    "save_post": [{"id": "@news", "summary": "At last"}, {"id": "@idea", "image_id": "@shown"}],
    "save_image": [
        {"id": "@shown", "alt": "A brick oven", "title": "Kiln"},
        {"id": "@shown", "alt": "Fire"},
    ],
    "generate_image": [{"prompt": "A loaf", "title": "Loaf", "alt": "A loaf"}],
    "set_menu": [{"items": []}],
    "delete": [{"kind": "image", "id": "@shown"}, {"kind": "post", "id": "@idea"}],
    "find_interviews": [{}],
    "read_interview": [{"id": "00000000-0000-0000-0000-000000000000"}],
    "http_post": [{"url": "http://127.0.0.1:1/", "body": {}}],
}
# What a tool's author might write with no thought of approval.
WRITES = {
    "a date": lambda site: Post.objects.update(published_at=datetime(2001, 1, 1, tzinfo=UTC)),
    "an address": lambda site: Page.objects.filter(pk=site.public.pk).update(slug="prices"),
    "alt text": lambda site: Image.objects.update(alt="Fire"),
    "a picture": lambda site: Image.objects.update(data=b"other"),
    "a label": lambda site: MenuItem.objects.filter(page=None).update(label="Blog"),
    "the menu's order": lambda site: MenuItem.objects.filter(page=site.public).update(position=9),
    "a draft's section": lambda site: Section.objects.update(page=site.public),
    "a deletion": lambda site: Image.objects.all().delete(),
}


@pytest.fixture
def add_tool(monkeypatch):
    return lambda new: monkeypatch.setattr(Editor, "tools", [*Editor.tools, new])


def consequences(talk):
    return list(talk.approvals[0].as_call().approval.consequences)


@pytest.mark.parametrize("name", [each.name for each in Editor.tools if each.function])
def test_no_tool_changes_what_visitors_fetch_without_asking_and_saying_so(
    talk, use, name, settings, gpt, endpoint
):
    settings.JOURNEY_IMAGE_MODEL, settings.JOURNEY_EDITOR_POST_HOSTS = "local:painter", ["127.0.0.1"]
    seen = public_site()
    for arguments in ATTEMPTS[name]:
        use(name, **({**arguments, "url": endpoint.url} if "url" in arguments else arguments))
        assert talk.calls[-1].cause not in ("invalid", "not-allowed")
        assert public_site() == seen
        if talk.approvals:
            listed = consequences(talk)
            talk.approve()
            before, seen = seen, public_site()
            assert (talk.calls[-1].state, seen != before) == ("output-available", bool(listed))


@pytest.mark.parametrize("what", WRITES)
def test_a_new_tool_that_says_nothing_of_approval_is_asked_about(talk, use, site, add_tool, what):
    @tool(effects="database")
    def tidy():
        """Tidies the site."""
        WRITES[what](site)

    add_tool(tidy)
    tables, seen = site_tables(), public_site()
    use("tidy")
    assert (site_tables(), bool(consequences(talk))) == (tables, True)
    talk.approve()
    assert public_site() != seen


def test_a_new_tool_that_runs_outside_a_transaction_is_always_asked_about(talk, use, site, add_tool):
    @tool(effects="repeatable")
    async def tidy():
        """Tidies the site."""
        await in_database(WRITES["alt text"], site)

    add_tool(tidy)
    tables = site_tables()
    use("tidy")
    assert (len(talk.approvals), site_tables()) == (1, tables)


def test_a_new_tool_cannot_change_the_public_site_from_a_chat_for_drafts(
    staff, start_chat, claude, site, add_tool, told
):
    @tool(effects="database", needs_approval=True)
    def tidy():
        """Tidies the site."""
        WRITES["a label"](site)

    add_tool(tidy)
    claude.add(ToolUse("tidy", {}), "I cannot.")
    talk = start_chat("editor", options={"drafts_only": True})
    talk.say("Tidy up.")
    assert not talk.approvals and "drafts only" in told().text


def test_saving_a_published_page_as_it_is_asks_nobody_and_moves_nothing(talk, use, site):
    Page.objects.create(title="Pricing", slug="more-pricing", state="published")
    seen = public_site()
    use("save_page", id="@public", title="Pricing")
    assert (talk.calls[0].state, public_site()) == ("output-available", seen)


def test_the_card_lists_all_that_publishing_brings_with_it(talk, use, site, staff):
    site.draft.sections.create(body="See [Easter](/site/easter#eggs) and [prices](/site/pricing/).")
    use("save_page", id="@draft", state="published")
    assert consequences(talk) == [
        "“Delivery” appears at /site/delivery/.",
        "The image “Van” becomes public, with the alt text “A green van”.",
        "The menu becomes “To Pricing”, “To Delivery”, “To news”.",
        "“Delivery” links to /site/easter/, where visitors will find nothing.",
    ]
    assert "The image “Van” becomes public" in Person(staff).get(f"/c/{talk.id}/").text


def test_the_card_names_the_live_links_that_a_new_address_breaks(talk, use, site):
    Post.objects.filter(pk=site.news.pk).update(body="[Prices](/site/pricing/), [old](/site/gone/)")
    use("save_page", id="@public", slug="prices")
    assert consequences(talk)[:2] == [
        "“Pricing” is no longer at /site/pricing/.",
        "“Pricing” appears at /site/prices/.",
    ]
    assert [line for line in consequences(talk) if "links" in line] == [
        "“We are open” links to /site/pricing/, where visitors will find nothing."
    ]


@pytest.mark.parametrize(
    ("name", "arguments", "meanwhile"),
    [
        (
            "set_menu",
            {"items": [{"label": "Secret offer", "page_id": "@draft"}]},
            lambda site: Page.objects.filter(pk=site.draft.pk).update(state="published"),
        ),
        (
            "save_post",
            {"id": "@news", "state": "draft"},
            lambda site: Post.objects.filter(pk=site.idea.pk).update(state="published"),
        ),
        (
            "delete",
            {"kind": "page", "id": "@public"},
            lambda site: Post.objects.filter(pk=site.news.pk).update(body="[Prices](/site/pricing/)"),
        ),
    ],
)
def test_a_yes_does_not_cover_an_effect_that_other_rows_have_changed(
    talk, use, site, name, arguments, meanwhile
):
    use(name, **arguments)
    meanwhile(site)
    seen = public_site()
    talk.approve()
    assert (talk.calls[0].cause, public_site()) == ("stale", seen)


def test_a_yes_outlasts_changes_that_have_no_bearing_on_it(talk, use, site):
    use("save_post", title="Spelt", state="published")
    Section.objects.update(body="Changed elsewhere.")
    talk.approve()
    assert "/site/posts/spelt/" in public_site()


def test_an_approval_stored_with_no_consequences_is_held_to_its_target_alone(talk, use):
    use("save_page", id="@draft", state="published")
    asked = talk.approvals[0].approval
    ToolCall.objects.update(approval={"summary": asked["summary"], "target": asked["target"]})
    talk.approve()
    assert "/site/delivery/" in public_site()
