"""Adds the example in docs/reference/question-types.md from an outside app, and checks that page."""

import json
import re

import pytest

from chat.interview.expressions.functions import FUNCTIONS
from chat.interview.question_types.base.options import Option
from chat.interview.question_types.base.registry import item_types
from tests.support.client import Client
from tests.support.docs import example
from tests.support.server import ROOT, Server

SETTINGS = "from journey.settings import *\nINSTALLED_APPS += ['shop']\n"
QUESTIONS = [
    {"key": "wall", "type": "colour", "question": "Which colour for the wall?", "allow_black": False},
    {"key": "door", "type": "colour", "question": "And beside {wall}?", "when": "{wall} != '#ffffff'"},
]


@pytest.fixture
def shop(own_database, tmp_path):
    for name in ["shop/question_types.py", "shop/templates/shop/colour.html"]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(example("reference/question-types.md", name))
    (tmp_path / "shop_settings.py").write_text(SETTINGS)
    (tmp_path / "paint.json").write_text(
        json.dumps({"slug": "paint", "title": "Paint", "questions": QUESTIONS})
    )
    outside = {"PYTHONPATH": f"{ROOT}:{tmp_path}", "DJANGO_SETTINGS_MODULE": "shop_settings"}
    with Server(DATABASE_URL=own_database, **outside) as server:
        server.run("import_journey", tmp_path / "paint.json")
        yield server.start()


async def test_one_module_and_one_template_add_a_type(shop):
    async with Client(shop.url) as client:
        path = await client.start_interview("paint")
        card = (await client.load(path)).page.find("#messages").find("form")
        assert card.find(".control").find("input").attributes["type"] == "color"

        refused = await client.post(card.attributes["action"], {"text": "#000000"})
        assert (refused.status, "Black is not available." in refused.text) == (422, True)
        await client.post(card.attributes["action"], {"text": "#1B6B5C"}, htmx=False)
        assert "And beside #1b6b5c?" in (await client.get(path)).text
        await client.post(f"{path}messages/", {"text": "FFAA00"}, htmx=False)

    assert shop.run("export_answers", "paint", "--format", "csv").split()[-1].endswith(",#1b6b5c,#ffaa00")


def names_on(page):
    return set(re.findall(r"`(\w+)[`(]", (ROOT / "docs" / page).read_text()))


def test_every_type_and_every_key_is_on_the_page():
    keys = {name for type in [*item_types().values(), Option] for name in type.model_fields} - {
        "searched",
        "main_label",
    }

    assert (keys | item_types().keys()) - names_on("reference/question-types.md") == set()


def test_every_function_is_documented():
    assert {name for name in FUNCTIONS if name.isidentifier()} - names_on("reference/expressions.md") == set()
