from typing import Any, Literal

import pytest
from pydantic import BaseModel, create_model

from chat.engine.core.objects import ObjectGeneration
from chat.testing import ScriptedModel
from chat.testing.output_format import check_output_format
from chat.testing.rejection import Rejected
from tests.engine.providers.support import failure_of


class Tree(BaseModel):
    children: list["Tree"]


class Row(BaseModel):
    counts: dict[str, int]


class Empty(BaseModel):
    pass


def generate(field_type, model):
    return ObjectGeneration(model, create_model("Shop", stock=(field_type, ...)), "A shop").object()


@pytest.mark.parametrize(
    ("field_type", "words"),
    [
        (dict[str, int], "Shop.stock is a dictionary"),
        (dict | None, "Shop.stock is a dictionary"),
        (list[Row], "Shop.stock[].counts is a dictionary"),
        (Any, "Shop.stock can be anything"),
        (list[Any], "Shop.stock[] can be anything"),
        (Tree, "Shop.stock.children[] is recursive"),
    ],
)
async def test_a_field_that_claude_could_not_fill_is_named_and_nothing_is_sent(field_type, words):
    model = ScriptedModel('{"stock": {}}')

    assert words in str(await failure_of(generate(field_type, model)))
    assert (model.unplayed, model.rejections) == (1, [])


@pytest.mark.parametrize(
    ("field_type", "value"), [(Empty, "{}"), (Literal[1, "a"], "1"), (int | None, "null")]
)
async def test_fields_that_only_look_like_those_are_sent(field_type, value):
    assert await generate(field_type, ScriptedModel(f'{{"stock": {value}}}'))


def test_the_stand_in_refuses_recursion():
    branch = {"type": "array", "items": {"$ref": "#/$defs/Tree"}}

    with pytest.raises(Rejected, match="recursive"):
        check_output_format({"type": "json_schema", "schema": {**branch, "$defs": {"Tree": branch}}})
