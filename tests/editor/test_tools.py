import json

from django.test import Client

from chat.editor.models import Image, Page
from chat.interview.models import Interview
from chat.interview.results import find_results, read_result
from chat.testing import ToolUse
from tests.editor.seen import site_tables
from tests.engine.files.samples import image, upload


def data(result):
    return json.loads(result.text.partition("<data>")[2].removesuffix("</data>"))


def test_search_matches_word_stems_across_a_pages_sections(use, told, staff):
    def titles(**arguments):
        use("search_site", **arguments)
        return [hit["title"] for hit in data(told())]

    assert titles(query="baked") == ["Pricing", "Rye is coming"]
    assert titles(query="loaves cake") == ["Pricing"]
    assert titles(query="bricks") == ["Oven"]
    assert titles(kind="post") == ["Rye is coming", "We are open"]
    staff.user_permissions.remove(*staff.user_permissions.filter(codename__endswith="_page"))
    assert titles(query="baked") == ["Rye is coming"]


def test_sections_are_added_changed_and_moved_and_the_rest_stay(use, told):
    first = {"heading": "Times", "position": 1}
    use("save_page", id="@draft", sections=[{"heading": "Cost"}, first, {"id": "@areas", "image_id": 0}])
    use("read", kind="page", id="@draft")
    assert [(s["heading"], s["body"], s["image_id"]) for s in data(told())["sections"]] == [
        ("Times", "", None),
        ("Areas", "The old town.", None),
        ("Cost", "", None),
    ]


def test_a_call_that_cannot_work_names_the_cause_and_asks_nobody(talk, use, told):
    tables = site_tables()
    for tool, arguments, cause in [
        ("save_page", {"title": "Pricing", "state": "published"}, "already exists"),
        ("save_page", {"title": "Posts"}, "The list of posts has that address"),
        ("save_page", {"id": "@draft", "sections": [{"id": "@cakes", "body": "Free."}]}, "no section"),
        ("save_page", {"title": "Jobs", "sections": [{"image_id": 10**6}]}, "image"),
        ("save_post", {}, "title: This field cannot be blank"),
        ("save_image", {"alt": "A loaf"}, "No image is attached"),
        ("set_menu", {"items": [{"label": "Gone", "page_id": 10**6}]}, "no page"),
        ("delete", {"kind": "sections", "id": "@draft", "section_ids": ["@cakes"]}, "no section"),
        ("delete", {"kind": "post", "id": 10**12}, "no post"),
    ]:
        use(tool, **arguments)
        assert (talk.approvals, told().is_error) == ([], True)
        assert cause in told().text
    assert site_tables() == tables


def test_an_attached_image_joins_the_library_and_outlasts_the_chat(talk, claude):
    claude.add(ToolUse("save_image", {"alt": "A red square"}))
    talk.send("Keep this.", files=[upload("red.png", image()), upload()])
    talk.run()
    attached = talk.conversation.attachments.get(name="red.png").read()
    talk.conversation.delete()
    kept = Image.objects.get()
    assert (kept.title, kept.alt, bytes(kept.data)) == ("red.png", "A red square", attached)
    assert Client().get(kept.get_absolute_url()).status_code == 404


def test_a_page_is_drafted_from_an_interview_found_by_name(interview, talk, use, told, claude):
    acme = interview("Acme", "Anvils for cartoons")
    interview("Globex", "Power")
    use("find_interviews", query="ACME")
    assert [found["id"] for found in data(told())] == [str(acme.pk)]
    use("read_interview", id=str(acme.pk))
    answer = data(told())["answers"][1]
    assert answer == {"question": "Question 1?", "answer": "Anvils for cartoons"}
    use("save_page", title="Acme", sections=[{"body": answer["answer"]}])
    assert f'page {Page.objects.get(slug="acme", state="draft").pk} "Acme"' in claude.prompts[-1].notes[0]


def test_unfinished_interviews_and_previews_cannot_be_read(interview):
    unfinished, preview, finished = interview("Acme", confirmed=False), interview("Acme"), interview("Acme")
    Interview.objects.filter(pk=preview.pk).update(journey=None)
    assert [result.id for result in find_results("acme")] == [finished.pk]
    assert read_result(unfinished.pk) is read_result(preview.pk) is None
