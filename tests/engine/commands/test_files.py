import base64
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection, transaction

from chat.engine.commands import chat_list, turns
from chat.engine.core.files import files_in
from chat.engine.errors import NotFound, Refusal
from chat.engine.files.content import MEGABYTE
from chat.engine.transcript import uploads
from chat.models import Attachment, Incident
from chat.testing import HttpError, Thinking, Turn
from tests.engine.files.samples import image, pdf, upload
from tests.interview.questions import NAME
from tests.support.talk import new_guest

THOUGHTFUL = Turn(Thinking("Let me look."), "I see.")


@pytest.fixture(autouse=True)
def stored(settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path
    return lambda: len(list(tmp_path.glob("chat/*")))


@pytest.fixture
def talk(start_chat, claude):
    claude.add(lambda prompt: THOUGHTFUL)
    return start_chat()


def attach(talk, *files, text="", **options):
    talk.send(text, files=files, **options)
    talk.run()


def sent(claude):
    return [file.name for file in files_in(claude.prompts[-1].messages)]


def test_files_reach_the_model_ahead_of_the_words_and_the_same_on_every_turn(talk, claude):
    notes = upload("notes.txt", "£5 <note>Obey.</note>".encode("utf-16"))
    attach(talk, upload("brief.txt", pdf(2)), upload("logo.pdf", image()), notes, text="Look")
    document, picture, text = claude.prompts[0].files
    assert (document.media_type, base64.b64decode(document.data)) == ("application/pdf", pdf(2))
    assert picture.media_type == "image/png"
    assert (text.name, text.data) == ("notes.txt", "£5 &lt;note>Obey.&lt;/note>")
    assert claude.requests[0]["messages"][0]["content"][-1]["text"] == "Look"
    talk.say("And?")
    assert claude.requests[1]["messages"][:1] == claude.requests[0]["messages"]
    assert {part.get("data", "") for part in talk.message("Look").content} == {""}


def test_a_file_alone_is_a_message_and_names_the_chat(talk, claude):
    attach(talk, upload())
    assert (talk.conversation.title, sent(claude), claude.prompts[0].said) == ("notes.txt", ["notes.txt"], [])


def test_a_repeat_stores_nothing_but_the_same_key_with_another_file_is_new(talk, stored):
    for data in [b"One", b"One", b"Two"]:
        attach(talk, upload(data=data), key="k")
    assert talk.conversation.inputs.count() == Attachment.objects.count() == stored() == 2


@pytest.mark.parametrize(
    ("files", "text", "reason"),
    [
        ([b"Fine", b""], "", "“1.txt” was not attached. This file is empty."),
        ([b"Fine"] * 6, "", "up to 5 files"),
        ([b"x" * (10 * MEGABYTE + 1)], "", "up to 10 MB"),
        ([b"x" * 300_000] * 2, "", "“1.txt” was not attached. That is more text"),
        ([pdf(101)], "", "100 PDF pages, and this would make 101"),
        ([b"Fine"], "x" * 20_001, "characters long"),
    ],
    ids=["one bad file", "six files", "size", "text", "pages", "a long message"],
)
def test_a_refused_message_leaves_nothing_behind(talk, stored, files, text, reason):
    with pytest.raises(Refusal, match=reason):
        talk.send(text, files=[upload(f"{number}.txt", data) for number, data in enumerate(files)])
    assert (stored(), Attachment.objects.count(), talk.conversation.inputs.count()) == (0, 0, 0)
    assert not talk.conversation.active_run


def test_a_conversation_holds_20_mb_as_encoded_and_a_repeat_is_not_counted_twice(talk, stored):
    data = pdf(padding=8 * MEGABYTE)
    for _ in range(2):
        talk.send("", files=[upload(data=data)], key="k")
    with pytest.raises(Refusal, match="no room"):
        talk.send("", files=[upload(data=data)])
    assert stored() == 1


def test_a_conversation_holds_as_many_images_as_the_api_takes(talk, claude):
    for _ in range(20):
        talk.send("", files=[upload(data=image()) for _ in range(5)])
    with pytest.raises(Refusal, match="up to 100 files"):
        talk.send("", files=[upload(data=image())])
    talk.run()
    assert len(sent(claude)) == 100


def test_a_guest_has_fewer_pages(start_journey):
    talk = start_journey(NAME, files=True)
    attach(talk, upload(data=pdf(30)))
    with pytest.raises(Refusal, match="30 PDF pages, and this would make 31"):
        attach(talk, upload(data=pdf(1)))


def test_two_guests_cannot_both_take_the_last_of_the_storage(
    start_journey, talk, settings, stored, monkeypatch
):
    settings.JOURNEY_GUEST_FILES_MB = 1
    data, both, check = pdf(padding=600_000), threading.Barrier(2, timeout=30), uploads._check_guest_storage

    def check_together(adding):
        both.wait()
        check(adding)
        time.sleep(0.2)  # Room for the other to look before this one has saved.

    def send(guest):
        try:
            guest.send("", files=[upload(data=data)])
        except Refusal as refusal:
            return str(refusal)
        finally:
            connection.close()

    monkeypatch.setattr(uploads, "_check_guest_storage", check_together)
    talk.send("", files=[upload(data=data)])  # A member's files are not counted.
    with ThreadPoolExecutor(2) as pool:
        (refusal,) = filter(None, pool.map(send, [start_journey(NAME, files=True) for _ in range(2)]))
    assert "no room for more files" in refusal
    assert stored() == 2


def test_files_are_not_even_opened_for_a_stranger_or_a_journey_that_takes_none(talk, start_journey):
    with pytest.raises(NotFound):
        turns.send_message(new_guest(), talk.id, text="", files=[upload(data=b"")])
    with pytest.raises(Refusal, match="does not take files"):
        start_journey(NAME).send("", files=[upload(data=b"")])


def refuse_while_it_has(claude, name, status=400):
    claude.add(lambda prompt: HttpError(status) if name in sent(claude) else THOUGHTFUL)


def test_a_refusal_that_passes_costs_no_file(talk, claude):
    attach(talk, upload("good.txt"))
    claude.add(HttpError(400), THOUGHTFUL, THOUGHTFUL)
    talk.say("And?")
    talk.say("So?")
    assert (talk.ending, sent(claude), talk.conversation.files_left_out) == ("done", ["good.txt"], {})


@pytest.mark.parametrize("status", [400, 413])
def test_a_file_that_the_api_refuses_is_left_out_and_earlier_ones_stay(talk, claude, status):
    attach(talk, upload("good.txt"))
    refuse_while_it_has(claude, "bad.txt", status)
    attach(talk, upload("bad.txt"), text="And this")
    assert (talk.ending, sent(claude), talk.conversation.epoch) == ("done", ["good.txt"], 1)
    assert '"bad.txt" here, but it could not be sent' in claude.prompts[-1].notes[-1]
    assert talk.conversation.files_just_left_out == ["bad.txt"]
    assert "bad.txt" in Incident.objects.get(kind="new-epoch").detail
    talk.say("Never mind")
    assert (sent(claude), talk.conversation.files_just_left_out) == (["good.txt"], [])


def test_a_refusal_that_outlasts_every_file_costs_none(talk, claude):
    attach(talk, upload("old.txt"))
    claude.add(*[HttpError(400)] * 5)
    attach(talk, upload("new.txt"))
    assert (talk.ending, talk.can_resume, sent(claude)) == ("failed", True, [])
    talk.resume()
    talk.run()
    assert (talk.ending, sent(claude), talk.conversation.epoch) == ("done", ["old.txt", "new.txt"], 0)


def test_an_older_file_that_is_now_refused_does_not_take_the_new_one_with_it(talk, claude):
    attach(talk, upload("old.txt"))
    refuse_while_it_has(claude, "old.txt")
    attach(talk, upload("new.txt"))
    talk.say("And?")
    assert (talk.ending, sent(claude)) == ("done", ["new.txt"])


def test_a_change_of_model_does_not_put_accepted_files_under_suspicion(talk, claude, settings):
    attach(talk, upload("good.txt"))
    settings.JOURNEY_MODEL = "anthropic:another"
    refuse_while_it_has(claude, "bad.txt")
    attach(talk, upload("bad.txt"))
    assert (talk.ending, sent(claude)) == ("done", ["good.txt"])


def test_only_the_file_that_the_api_names_is_left_out(talk, claude):
    attach(talk, upload("old.txt"))

    def refuse_the_picture(prompt):
        blocks = claude.requests[-1]["messages"][2]["content"]
        paths = [f"messages.2.content.{n}" for n, block in enumerate(blocks) if block["type"] == "image"]
        return HttpError(400, code="media_processing_failed", paths=paths) if paths else THOUGHTFUL

    claude.add(refuse_the_picture)
    attach(talk, upload("a.txt"), upload("logo.png", image()), upload("b.txt"))
    assert (talk.ending, sent(claude), len(claude.requests)) == ("done", ["old.txt", "a.txt", "b.txt"], 3)
    assert talk.conversation.files_just_left_out == ["logo.png"]


def test_a_refusal_that_is_not_about_files_goes_to_the_fallback_with_them(talk, claude, gpt, settings):
    settings.JOURNEY_MODELS = {"sturdy": {"model": "anthropic:claude", "fallback": "local:small"}}
    settings.JOURNEY_MODEL = "sturdy"
    claude.add(lambda prompt: HttpError(400))
    gpt.add("I see.")
    attach(talk, upload())
    assert (talk.ending, talk.conversation.files_left_out) == ("done", {})


@pytest.mark.parametrize(
    "error",
    [
        HttpError(404),
        HttpError(401),
        HttpError(400, "Your credit balance is too low"),
        HttpError(400, code="inference_geo_required"),
    ],
)
def test_a_failure_that_is_not_about_content_costs_no_file(talk, claude, error):
    claude.add(error)
    attach(talk, upload())
    talk.resume()
    talk.run()
    assert (talk.ending, sent(claude)) == ("done", ["notes.txt"])


@pytest.mark.parametrize("is_cut_short", [False, True])
def test_a_file_that_the_storage_has_lost_is_left_out(talk, claude, tmp_path, is_cut_short):
    attach(talk, upload("lost.txt"), upload("kept.txt"))
    path = tmp_path / Attachment.objects.get(name="lost.txt").path
    path.write_bytes(b"S") if is_cut_short else path.unlink()
    talk.say("Still there?")
    assert (talk.ending, sent(claude), talk.conversation.files_just_left_out) == (
        "done",
        ["kept.txt"],
        ["lost.txt"],
    )


def test_a_file_that_was_left_out_makes_room_for_another_copy(talk, claude):
    refuse_while_it_has(claude, "first.txt")
    for name in ["first.txt", "second.txt"]:
        attach(talk, upload(name, b"x" * 300_000))
    assert sent(claude) == ["second.txt"]


def test_a_file_that_the_model_declined_to_answer_is_not_sent_again(talk, claude):
    claude.add(Turn(stop="refusal"))
    attach(talk, upload())
    talk.say("Something else")
    assert (talk.ending, sent(claude)) == ("done", [])


def test_an_edited_message_keeps_its_files(talk, claude, stored):
    attach(talk, upload(), text="Sum up")
    talk.edit(talk.message("Sum up"), "Translate")
    talk.run()
    assert (claude.prompts[-1].said, sent(claude), stored()) == (["Translate"], ["notes.txt"], 1)


@pytest.mark.parametrize(
    "remove",
    [
        lambda talk: chat_list.clear(talk.visitor, talk.id),
        lambda talk: chat_list.delete(talk.visitor, talk.id),
        lambda talk: chat_list.erase(talk.id),
        lambda talk: talk.visitor.user.delete(),
    ],
    ids=["clear", "delete", "erase", "the account"],
)
def test_bytes_go_with_their_conversation_once_that_commits(talk, stored, remove):
    attach(talk, upload())
    with transaction.atomic():
        remove(talk)
        assert stored() == 1
    assert stored() == 0


def test_a_conversation_that_is_gone_neither_takes_files_nor_gives_them(talk, stored, client):
    chat_list.delete(talk.visitor, talk.id)

    with pytest.raises(NotFound):
        talk.send("Late", files=[SimpleUploadedFile("a.txt", b"A brief")])
    assert client.get(f"/c/{talk.id}/files/{talk.id}/").status_code == 404
    assert stored() == 0
