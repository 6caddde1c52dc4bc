"""Reads an image that an operator uploads."""

from typing import Any

from django import forms
from django.utils.translation import gettext as _

from chat.files import Content, Unusable, read_image

_LARGEST_UPLOAD = 10 * 1024**2


def read_upload(upload: Any, *, side: int) -> Content:
    """Returns the uploaded image, scaled down to fit a square of that side.

    Raises `forms.ValidationError`.
    """
    advice = _("Use a PNG, JPEG or WebP image of up to 10 MB.")
    if upload.size > _LARGEST_UPLOAD:
        raise forms.ValidationError(advice)
    image_format = forms.ImageField(error_messages={"invalid_image": advice}).clean(upload).image.format
    if image_format not in ("PNG", "JPEG", "WEBP", "GIF"):
        raise forms.ValidationError(advice)
    try:
        return read_image(upload.read(), image_format, side=side)
    except Unusable as problem:
        raise forms.ValidationError(str(problem)) from None
