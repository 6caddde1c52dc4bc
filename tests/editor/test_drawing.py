import pytest

from chat.editor.models import Image
from chat.testing import ToolUse

LOAF = {"prompt": "A rye loaf, in watercolour", "title": "Loaf", "alt": "A dark loaf"}


@pytest.fixture
def asked(claude, gpt, settings, staff, start_chat):
    settings.JOURNEY_IMAGE_MODEL = "local:painter"
    claude.add(ToolUse("generate_image", LOAF), "Noted.")
    talk = start_chat("editor")
    talk.say("Draw a loaf")
    return talk


def test_it_is_not_offered_without_a_model_and_fails_if_called_anyway(use, claude, told):
    use("generate_image", **LOAF)

    assert "generate_image" not in claude.prompts[0].tool_names and "No image model" in told().text


def test_nothing_is_drawn_until_the_person_says_yes(asked, gpt, claude):
    assert "generate_image" in claude.prompts[0].tool_names and gpt.requests == []

    asked.approve()

    image = Image.objects.get()
    assert (image.title, image.alt, image.is_public) == ("Loaf", "A dark loaf", False)
    assert [(body["model"], body["prompt"]) for body in gpt.requests] == [("painter", LOAF["prompt"])]


def test_a_model_that_refuses_to_be_told_the_format_is_asked_without(asked, gpt):
    gpt.unsupported = ["response_format"]

    asked.approve()

    assert Image.objects.count() == 1


def test_a_failure_is_not_tried_again(asked, gpt, told):
    gpt.failures = [500]

    asked.approve()

    assert (told().is_error, len(gpt.requests), Image.objects.count()) == (True, 1, 0)


@pytest.mark.parametrize("picture", [b"<svg onload='alert(1)'/>", b"\x89PNG broken", b""])
def test_what_is_no_image_is_not_kept(asked, gpt, told, picture):
    gpt.picture = picture

    asked.approve()

    assert (told().is_error, Image.objects.count()) == (True, 0)
