"""The kinds of field that a journey file is made of."""

import unicodedata
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from chat.interview.text import storable


def _plain(text: str) -> str:
    return unicodedata.normalize("NFC", storable(text.replace("\0", "")))


def _tidy(value: Any) -> Any:
    return _plain(value).replace("\r\n", "\n").strip() if isinstance(value, str) else value


def _one_line(value: Any) -> Any:
    return " ".join(_plain(value).split()) if isinstance(value, str) else value


AnyCase = BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)
Prose = Annotated[str, BeforeValidator(_tidy)]
Line = Annotated[str, BeforeValidator(_one_line)]
Key = Annotated[str, Field(pattern=r"^[A-Za-z][A-Za-z0-9_-]{0,63}$"), BeforeValidator(_one_line)]


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)
