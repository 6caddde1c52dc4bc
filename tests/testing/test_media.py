from base64 import b64encode

import pytest

from chat.testing.checker import check_request
from chat.testing.rejection import Rejected
from tests.engine.files.samples import image, pdf
from tests.testing.bodies import HI, assistant, body, result, use, user


def block(kind, media_type, data, **fields):
    data = b64encode(data).decode() if isinstance(data, bytes) else data
    source = {
        "type": "text" if media_type == "text/plain" else "base64",
        "media_type": media_type,
        "data": data,
    }
    return {"type": kind, "source": source, **fields}


def picture(data):
    return block("image", "image/png", data)


def document(data, **fields):
    return block("document", "application/pdf", data, **fields)


WIDE = picture(image(size=(2001, 1)))


def test_images_and_documents_pass():
    blocks = WIDE, document(pdf(100), title="A brief"), block("document", "text/plain", "Words")
    assert check_request(body(user(*blocks))) is None


@pytest.mark.parametrize(
    ("blocks", "words"),
    [
        ([picture("not base64")], "invalid base64"),
        ([picture(image()[:50])], "could not process"),
        ([picture(image("JPEG"))], "does not match"),
        ([picture(bytes(8_000_000))], "exceeds 10 MB"),
        ([block("image", "image/svg+xml", b"<svg/>")], "media_type"),
        ([picture(image(size=(8001, 1)))], "exceed 8000"),
        ([WIDE] * 21, "exceed 2000"),
        ([picture(image())] * 101, "at most 100 images"),
        ([document(b"Words")], "not valid"),
        ([document(pdf(user_password="secret"))], "password"),
        ([document(pdf(51))] * 2, "at most 100 PDF pages"),
        ([document(pdf(), name="A brief")], "Extra inputs"),
        ([block("document", "text/plain", " ")], "blank"),
    ],
)
def test_a_bad_image_or_document_is_rejected(blocks, words):
    with pytest.raises(Rejected, match=words):
        check_request(body(user(*blocks)))


def test_an_image_in_a_result_is_checked_too():
    with pytest.raises(Rejected, match="could not process"):
        check_request(body(HI, assistant(use("a")), user(result("a", content=[picture(b"Words")]))))


@pytest.mark.parametrize(
    ("bad", "code"),
    [
        (document(b"%PDF-"), "media_processing_failed"),
        (picture(image(size=(8001, 1))), "image_dimensions_too_large"),
    ],
)
def test_a_refusal_has_the_apis_code_and_the_place_of_each_block_at_fault(bad, code):
    with pytest.raises(Rejected) as caught:
        check_request(body(user(bad, WIDE, bad)))

    response = caught.value.response
    assert (response.code, response.paths) == (code, ["messages.0.content.0", "messages.0.content.2"])
