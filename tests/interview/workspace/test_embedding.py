"""Share's websites, code and QR code."""

from html import unescape
from io import BytesIO

import pytest
import segno
from PIL import Image

from chat.interview.definitions.publishing import document_of
from chat.interview.models import Journey
from tests.support.talk import publish_journey
from tests.web.views.people import guest

SHARE = "/manage/test/share/"
NAME = {"key": "name", "question": "Your {name}?"}


@pytest.fixture(autouse=True)
def version(transactional_db):
    return publish_journey(NAME)


def stored():
    return Journey.objects.get(slug="test")


def test_pasted_addresses_take_effect_at_once_and_publish_nothing_else(operator, version):
    Journey.objects.filter(slug="test").update(draft={**document_of(version), "title": "Not yet"})
    operator.post(
        SHARE, sites=" www.Clinic.example/contact?a=1\r\n\r\nhttp://localhost:3000, www.clinic.example"
    )

    origins, journey = ["https://www.clinic.example", "http://localhost:3000"], stored()
    assert (journey.published.embed, journey.published.title) == (origins, "A test")
    assert (journey.draft["embed"], journey.draft["title"]) == (origins, "Not yet")
    person = guest()
    assert "Your {name}?" in person.get(person.post("/j/test/")["Location"]).text
    text = unescape(operator.get(SHARE).text)
    assert '<script src="http://testserver/embed.js" data-journey="test"></script>' in text


def test_a_translated_journey_keeps_its_translations(operator):
    before = document_of(publish_journey({"key": "name", "question": {"en": "Name?", "es": "¿Nombre?"}}))
    operator.post(SHARE, sites="clinic.example")
    assert document_of(stored().published) == {**before, "embed": ["https://clinic.example"]}


def test_a_mistake_is_named_and_what_was_typed_is_kept(operator):
    many = " ".join(f"{number}.example" for number in range(21))
    for typed, problem in [("*.example", "is not a website’s address"), (many, "Give up to 20 websites.")]:
        response = operator.post(SHARE, sites=typed)
        assert response.status_code == 422 and problem in response.text and typed in response.text
    assert stored().published.number == 1


def test_restoring_a_version_does_not_bring_back_a_site(operator):
    operator.post(SHARE, sites="clinic.example")
    operator.post(SHARE, sites="")
    operator.post("/manage/test/build/versions/2/")
    assert stored().published.embed == [] and "embed" not in stored().draft


def test_the_qr_code_holds_the_public_link(operator):
    response = operator.get(f"{SHARE}qr.png")
    image, rows = Image.open(BytesIO(response.content)), segno.make_qr("http://testserver/j/test/", error="m")
    side = rows.symbol_size()[0]
    modules = image.convert("L").resize((side, side), Image.Resampling.NEAREST).tobytes()
    assert [not level for level in modules] == [bool(dark) for row in rows.matrix_iter() for dark in row]
    assert response["Content-Disposition"] == 'attachment; filename="test-qr.png"'
    assert b"<svg" in operator.get(f"{SHARE}qr.svg").content
    assert operator.get(f"{SHARE}qr.exe").status_code == 404
