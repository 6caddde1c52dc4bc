import pytest
from django.contrib.auth.models import Permission

from chat.editor.models import Image, Page, Section
from chat.editor.tools import TOOLS
from chat.models import Conversation
from chat.testing import ToolUse, Turn
from tests.editor.seen import public_site, site_tables
from tests.support.talk import Talk
from tests.web.views.people import Person

PUBLIC = [
    ("save_page", {"title": "Jobs", "state": "published"}, "Publish the page “Jobs” at /site/jobs/"),
    ("save_page", {"id": "@archived", "state": "published"}, "Publish the page “Easter”"),
    ("save_page", {"id": "@public", "state": "archived"}, "Archive the page “Pricing”?"),
    ("save_page", {"id": "@public", "state": "draft"}, "back into a draft?"),
    (
        "save_page",
        {"id": "@public", "sections": [{"id": "@cakes", "position": 1}]},
        "Change the published page",
    ),
    ("save_post", {"id": "@idea", "state": "published"}, "Publish the post “Rye is coming”"),
    ("save_post", {"id": "@news", "image_id": "@hidden"}, "Change the published post “We are open”?"),
    ("save_image", {"id": "@shown", "alt": "Fire"}, "which visitors see on “Pricing”?"),
    ("set_menu", {"items": [{"label": "Prices", "page_id": "@public"}]}, "“Prices” (/site/pricing/)?"),
    ("delete", {"kind": "page", "id": "@public"}, "Delete the page “Pricing” and its 2 sections?"),
    ("delete", {"kind": "sections", "id": "@public", "section_ids": ["@cakes"]}, "the section “Cakes” from"),
    ("delete", {"kind": "image", "id": "@shown"}, "shown on “Pricing”?"),
]
PRIVATE = [
    ("save_page", {"title": "Home", "sections": [{"body": "Hello", "image_id": "@hidden"}]}, "add_section"),
    ("save_page", {"title": "Jobs"}, "add_page"),
    ("save_page", {"id": "@draft", "sections": [{"id": "@areas", "image_id": "@shown"}]}, "change_section"),
    ("save_page", {"id": "@draft", "state": "archived"}, "change_page"),
    ("save_post", {"title": "Spelt"}, "add_post"),
    ("save_post", {"id": "@idea", "body": "Soon."}, "change_post"),
    ("save_image", {"id": "@hidden", "alt": "A red van"}, "change_image"),
]


def revoke(staff, *codenames):
    staff.user_permissions.remove(*Permission.objects.filter(codename__in=codenames))


@pytest.mark.parametrize(("tool", "arguments", "question"), PUBLIC)
def test_what_a_visitor_would_see_waits_for_a_yes(talk, use, tool, arguments, question):
    tables, seen = site_tables(), public_site()
    use(tool, **arguments)
    assert question in talk.approvals[0].as_call().approval.summary
    assert site_tables() == tables
    talk.approve()
    assert public_site() != seen


@pytest.mark.parametrize(("tool", "arguments", "permission"), PRIVATE)
def test_work_on_drafts_needs_a_permission_but_no_yes(talk, use, told, staff, tool, arguments, permission):
    tables, seen = site_tables(), public_site()
    revoke(staff, permission)
    use(tool, **arguments)
    assert "permission" in told().text
    assert site_tables() == tables

    staff.user_permissions.add(Permission.objects.get(codename=permission, content_type__app_label="editor"))
    use(tool, **arguments)
    assert site_tables() != tables
    assert public_site() == seen


def test_the_other_tools_check_their_permissions_too(talk, use, told, staff):
    staff.user_permissions.clear()
    for tool, arguments in [
        ("search_site", {}),
        ("read", {"kind": "menu"}),
        ("set_menu", {"items": []}),
        ("delete", {"kind": "post", "id": "@idea"}),
        ("delete", {"kind": "sections", "id": "@draft", "section_ids": ["@areas"]}),
        ("find_interviews", {}),
        ("read_interview", {"id": str(talk.id)}),
        ("http_post", {"url": "http://127.0.0.1:1/", "body": {}}),
    ]:
        use(tool, **arguments)
        assert talk.calls[-1].as_call().cause == "not-allowed", tool


def test_even_a_draft_is_deleted_only_with_a_yes(talk, use, site):
    tables = site_tables()
    use("delete", kind="post", id="@idea")
    talk.deny()
    assert site_tables() == tables


@pytest.mark.parametrize(
    "meanwhile",
    [
        lambda site: Section.objects.filter(pk=site.areas.pk).update(body="Anywhere."),
        lambda site: site.draft.sections.create(heading="Unread"),
        lambda site: Image.objects.filter(pk=site.hidden.pk).update(alt="Unread"),
        lambda site: site.draft.delete(),
    ],
)
def test_a_yes_does_not_cover_what_changed_after_the_question(talk, use, site, meanwhile):
    seen = public_site()
    use("save_page", id="@draft", state="published")
    meanwhile(site)
    talk.approve()
    assert talk.calls[-1].as_call().cause == "stale"
    assert public_site() == seen


def test_a_model_cannot_slip_an_edit_in_behind_a_request_to_publish(talk, claude, site):
    publish = {"id": site.draft.pk, "state": "published"}
    edit = {"id": site.draft.pk, "sections": [{"body": "Unread"}]}
    claude.add(Turn(ToolUse("save_page", publish), ToolUse("save_page", edit)))
    talk.say("Publish it.")
    talk.approve()
    assert b"Unread" not in b"".join(public_site().values())


def test_a_change_to_a_draft_does_not_outlast_the_denial_of_the_call_before_it(talk, claude, site):
    tables = site_tables()
    claude.add(
        Turn(
            ToolUse("delete", {"kind": "post", "id": site.idea.pk}), ToolUse("save_post", {"title": "Spelt"})
        )
    )
    talk.say("Replace it.")
    talk.deny()
    assert site_tables() == tables


def test_a_yes_is_nothing_once_the_person_is_no_longer_staff(talk, use, staff, site):
    use("delete", kind="page", id="@draft")
    talk.decide(True)
    staff.is_staff = False
    staff.save()
    talk.run()
    assert Page.objects.filter(pk=site.draft.pk).exists()


def test_no_tool_takes_a_confirmation_from_the_model(talk, use, told, site):
    assert not [tool.name for tool in TOOLS if "confirm" in str(tool.spec).lower()]
    use("delete", kind="page", id="@draft", confirmed=True)
    assert told().is_error
    assert Page.objects.filter(pk=site.draft.pk).exists()


def test_a_chat_for_drafts_only_refuses_public_changes_without_asking(staff, worker_loop, claude, site):
    person = Person(staff)
    assert 'name="drafts_only" value="true"' in person.get("/").text
    person.post("/new/editor/", drafts_only="true")
    talk, tables = Talk(worker_loop, person.visitor, Conversation.objects.get()), site_tables()
    claude.add(Turn(*(ToolUse(tool, site.fill(arguments)) for tool, arguments, _ in PUBLIC)), "I cannot.")
    talk.say("Go on.")
    prompt = claude.prompts[-1]
    assert "drafts only" in prompt.instructions
    assert ["drafts only" in result.text for result in prompt.results] == [True] * len(PUBLIC)
    assert site_tables() == tables
