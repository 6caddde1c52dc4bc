"""Django's storage setting, from one URL."""

import re
from importlib.util import find_spec
from typing import Any
from urllib.parse import urlsplit

from journey import environment
from journey.errors import SetupError


def storage_from(name: str) -> dict[str, Any]:
    if not (value := environment.http_url(name)):
        return {"BACKEND": "django.core.files.storage.FileSystemStorage"}
    url = urlsplit(value)
    if "@" in url.netloc:
        raise SetupError(f"{name} takes no key. Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.")
    if url.query or url.fragment or not re.fullmatch(r"(/\w[\w.-]*)+/?", url.path, re.ASCII):
        raise SetupError(f"{name} takes the store's address and a bucket: https://s3.example/bucket[/folder]")
    if not (find_spec("storages") and find_spec("boto3")):
        raise SetupError(f"{name} needs Journey's `s3` extra, which is not installed.")
    bucket, _, folder = url.path.strip("/").partition("/")
    return {
        "BACKEND": "journey.uploads.s3.Store",
        "OPTIONS": {
            "endpoint_url": f"{url.scheme}://{url.netloc}",
            "bucket_name": bucket,
            "location": folder,
        },
    }
