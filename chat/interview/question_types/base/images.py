"""An image on a question or an option. It is always served from this site."""

import base64
import binascii
import hashlib
import re
from functools import cached_property
from typing import Any

from django.urls import reverse
from django.utils.translation import gettext as _
from pydantic import Field, field_validator, model_validator

from chat.interview.question_types.base.fields import Line, Strict

MAX_IMAGE_BYTES = 1024 * 1024

_EMBEDDED = re.compile(r"data:(image/(?:png|jpeg|gif|webp));base64,")
_ON_THIS_SITE = re.compile(r"/[\w~][\w~./%@+=?&-]{0,500}")


class Image(Strict):
    src: str
    alt: Line = Field("", max_length=500)

    @model_validator(mode="before")
    @classmethod
    def _from_source(cls, value: Any) -> Any:
        return {"src": value} if isinstance(value, str) else value

    @field_validator("src")
    @classmethod
    def _is_embedded_or_on_this_site(cls, src: str) -> str:
        if not _EMBEDDED.match(src):
            if _ON_THIS_SITE.fullmatch(src):
                return src
            raise ValueError(
                _(
                    "Pages load nothing from another site. Give a path on this one, or a PNG, JPEG, GIF "
                    "or WebP image as a data: address."
                )
            )
        if len(src) > MAX_IMAGE_BYTES * 4 // 3 + 40:
            raise ValueError(_("An image can be up to 1 MB."))
        try:
            _decode(src)
        except binascii.Error:
            raise ValueError(_("This image is not valid base64.")) from None
        return src

    @property
    def embedded(self) -> tuple[str, bytes] | None:
        """The media type and the bytes, unless it is a path."""
        found = _EMBEDDED.match(self.src)
        return (found[1], _decode(self.src)) if found else None

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.src.encode()).hexdigest()[:32]

    @property
    def url(self) -> str:
        return self.src if self.src.startswith("/") else reverse("interview:image", args=[self.digest])


def _decode(src: str) -> bytes:
    return base64.b64decode(src.partition(",")[2], validate=True)
