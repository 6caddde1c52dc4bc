import pytest
from django.core.files.storage import default_storage

from chat.models import Attachment
from tests.engine.files.samples import image, pdf, upload
from tests.web.views.people import signed_in

pytestmark = pytest.mark.usefixtures("no_waiting")

TEXT = "text/plain; charset=utf-8"


def attach(world, name, data):
    talk = world.new_chat()
    assert world.owner.post(f"/c/{talk.id}/messages/", htmx=True, files=upload(name, data)).status_code == 204
    return talk, f"/c/{talk.id}/files/{talk.conversation.attachments.get().pk}/"


@pytest.mark.parametrize(
    ("name", "data", "content_type", "disposition"),
    [
        ("logo.svg", b"<svg onload='alert(1)'/>", TEXT, 'attachment; filename="logo.svg.txt"'),
        ("page.html", b"<script>alert(1)</script>", TEXT, 'attachment; filename="page.html.txt"'),
        ("café.CSV", b"a,b", TEXT, "attachment; filename*=utf-8''caf%C3%A9.CSV"),
        ("brief.html", pdf(), "application/pdf", 'attachment; filename="brief.html.pdf"'),
        ("logo.gif", image("GIF"), "image/png", 'inline; filename="logo.gif.png"'),
    ],
    ids=["SVG", "HTML", "CSV", "PDF", "GIF"],
)
def test_a_file_is_served_as_what_it_is_and_never_as_a_page(world, name, data, content_type, disposition):
    response = world.owner.get(attach(world, name, data)[1])
    assert (response["Content-Type"], response["Content-Disposition"]) == (content_type, disposition)
    assert response["X-Content-Type-Options"] == "nosniff"
    assert response["Content-Security-Policy"].endswith("; sandbox")
    assert response.content == Attachment.objects.get().read()


def test_ones_own_conversation_does_not_open_the_files_of_another(world):
    talk, path = attach(world, "notes.txt", b"Notes")
    assert world.owner.get(path.replace(str(talk.id), str(world.new_chat().id))).status_code == 404


def test_a_lost_file_is_not_found(world):
    _, path = attach(world, "notes.txt", b"Notes")
    default_storage.delete(Attachment.objects.get().path)
    assert world.owner.get(path).status_code == 404


def test_the_page_and_the_admin_link_to_a_file_both_while_it_waits_and_after(world, claude):
    talk, path = attach(world, "<b>notes.txt", b"Notes")
    staff = signed_in("view_conversation", is_staff=True)
    claude.add("Read.")
    for _ in range(2):
        for page in [f"/c/{talk.id}/", f"/admin/chat/conversation/{talk.id}/change/"]:
            html = staff.get(page).text
            assert f'href="{path}"' in html
            assert "<b>notes" not in html
        talk.run()


def test_without_javascript_a_refusal_keeps_the_words_and_asks_for_the_files_again(world):
    response = world.owner.post(f"/c/{world.chat.id}/messages/", text="My words", files=upload(data=b""))
    assert response.status_code == 422
    assert "This file is empty. Please choose your files again." in response.text
    assert "My words</textarea>" in response.text
