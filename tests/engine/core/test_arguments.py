import json
from typing import Any

import pytest
from pydantic import BaseModel

from chat.engine.core.arguments import InvalidArguments, validate_arguments


class Inner(BaseModel):
    tags: list[str]


class Input(BaseModel):
    inner: Inner | None = None
    pair: tuple[int, int] = (0, 0)
    either: list[int] | int = 0
    amount: float = 0
    text: str = ""
    anything: Any = None


def validate(**arguments):
    return validate_arguments(Input, json.dumps(arguments))


def test_no_arguments_are_an_empty_object():
    assert validate_arguments(Input, "") == Input()


def test_json_strings_are_decoded_at_every_level_that_expects_a_container():
    value = validate(inner=json.dumps({"tags": json.dumps(["a"])}), pair="[1, 2]")

    assert (value.inner.tags, value.pair) == (["a"], (1, 2))


def test_text_that_looks_like_json_stays_text():
    assert validate(text='["a"]', inner='{"tags": []}').text == '["a"]'


def test_a_mismatch_inside_a_union_names_the_field():
    with pytest.raises(InvalidArguments, match="either"):
        validate(either="many")


@pytest.mark.parametrize("depth", [40, 100_000])
def test_deep_nesting_is_refused(depth):
    with pytest.raises(InvalidArguments, match="nested more than 32"):
        validate_arguments(Input, '{"anything": ' + "[" * depth + "]" * depth + "}")


@pytest.mark.parametrize("number", ["NaN", "-Infinity", "1e999", '"nan"'])
def test_numbers_that_json_cannot_store_are_refused(number):
    with pytest.raises(InvalidArguments, match="not a finite number"):
        validate_arguments(Input, f'{{"amount": {number}}}')


def test_nul_is_cleaned_from_keys_and_values():
    assert validate(anything={"k\x00": ["\x00"]}).anything == {"k\ufffd": ["\ufffd"]}
