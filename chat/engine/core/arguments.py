"""Turns the arguments that a model wrote into a validated input, or into an error that it can act on."""

import json
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from chat.engine.core.text import clean_json

InputT = TypeVar("InputT", bound=BaseModel)

MAX_DEPTH = 32
_EXPECTED_A_CONTAINER = {"list_type", "tuple_type", "set_type", "dict_type", "model_type"}


class InvalidArguments(Exception):
    pass


def validate_arguments(input_model: type[InputT], arguments: str) -> InputT:
    data = _decode(arguments or "{}", "The arguments are")
    while True:
        try:
            return _finite(input_model.model_validate(data))
        except ValidationError as error:
            if not _decode_nested(data, error):
                raise InvalidArguments(describe(error)) from None


def describe(error: ValidationError) -> str:
    problems = (f"{_path(e['loc']) or 'input'}: {e['msg']}" for e in error.errors()[:10])
    return "Invalid input. " + "; ".join(problems)


def _finite(value: InputT) -> InputT:
    """Returns the value, or raises `InvalidArguments` if it holds a number that is not finite.

    Pydantic accepts NaN, "inf" and 1e999 as floats, but the input is stored as JSON, which cannot hold them.
    """
    try:
        json.dumps(value.model_dump(mode="json"), allow_nan=False)
    except ValueError:
        raise InvalidArguments("Invalid input. A value is not a finite number.") from None
    return value


def _decode(text: str, subject: str) -> Any:
    try:
        data = json.loads(text)
        if depth_of(data) > MAX_DEPTH:
            raise RecursionError
    except ValueError as error:
        raise InvalidArguments(f"{subject} not valid JSON: {error}") from None
    except RecursionError:
        raise InvalidArguments(f"{subject} nested more than {MAX_DEPTH} deep.") from None
    return clean_json(data)


def _decode_nested(data: Any, error: ValidationError) -> bool:
    """Decodes, in place, the first list or object that was sent as a string of JSON, as models sometimes do.

    Returns whether there was one.
    """
    for problem in error.errors():
        location, text = problem["loc"], problem["input"]
        if problem["type"] not in _EXPECTED_A_CONTAINER or not isinstance(text, str) or not location:
            continue
        try:
            parent = data
            for key in location[:-1]:
                parent = parent[key]
            if parent[location[-1]] != text:
                continue
        except (LookupError, TypeError):  # The location names a union's branch, not a key.
            continue
        parent[location[-1]] = _decode(text, f"{_path(location)} should be a list or an object, and is")
        return True
    return False


def depth_of(data: Any) -> int:
    if isinstance(data, dict | list):
        return 1 + max(map(depth_of, data.values() if isinstance(data, dict) else data), default=0)
    return 0


def _path(location: tuple[int | str, ...]) -> str:
    return ".".join(map(str, location))
