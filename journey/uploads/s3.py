"""django-storages's S3 backend, made to tell an outage from a lost file."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from boto3.exceptions import Boto3Error
from boto3.s3.transfer import TransferConfig
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError
from django.core.files.base import ContentFile
from storages.backends.s3 import S3Storage

from chat.engine.errors import StoreDown
from journey.uploads.removal import RETRY_SECONDS, remove_upload

logger = logging.getLogger(__name__)

CONNECT_SECONDS, SILENT_SECONDS, TRIES = 3, 10, 2


class Store(S3Storage):  # type: ignore[misc]
    def __init__(self, **options: Any) -> None:
        client = Config(
            s3={"addressing_style": "path"},
            # A person is waiting. boto's defaults would take five minutes to give up.
            connect_timeout=CONNECT_SECONDS,
            read_timeout=SILENT_SECONDS,
            retries={"mode": "standard", "total_max_attempts": TRIES},
            # Many stores other than Amazon's refuse the checksums that boto adds by default.
            request_checksum_calculation="when_required",
            response_checksum_validation="when_required",
        )
        whole = TransferConfig(use_threads=False, multipart_threshold=64 * 1024 * 1024)
        super().__init__(client_config=client, transfer_config=whole, **options)
        self._queue_removals_until = 0.0

    def _open(self, name: str, mode: str = "rb") -> "ContentFile[bytes]":
        """Fetches the file whole, so that a failure comes now and not at the first read."""
        if mode != "rb":
            raise ValueError("An upload never changes, and is read as bytes.")
        with self._reaching():
            try:
                body = self._object(name).get()["Body"]
            except ClientError as error:
                if error.response["Error"].get("Code") == "NoSuchKey":  # Not NoSuchBucket, also a 404.
                    raise FileNotFoundError(f"The store has no {name}.") from None
                raise
            return ContentFile(body.read(), name)

    def _save(self, name: str, content: Any) -> str:
        with self._reaching():
            return str(super()._save(name, content))

    def size(self, name: str) -> int:
        with self._reaching():
            return int(super().size(name))

    def delete(self, name: str) -> None:
        """Removes the file, or has a job do it once the store is back, so that no erasure is forgotten."""
        if time.monotonic() >= self._queue_removals_until:
            with suppress(StoreDown):
                return self.delete_now(name)
            # Erasing a thousand files must not wait for a thousand timeouts.
            self._queue_removals_until = time.monotonic() + RETRY_SECONDS
        remove_upload.defer(name=name)
        return None

    def delete_now(self, name: str) -> None:
        with self._reaching():
            super().delete(name)

    def _object(self, name: str) -> Any:
        return self.bucket.Object(self._normalize_name(name))

    @contextmanager
    def _reaching(self) -> Iterator[None]:
        try:
            yield
        except (BotoCoreError, ClientError, Boto3Error) as error:
            cause = f"The store at JOURNEY_S3_URL failed: {error}"
            logger.warning("%s", cause)
            raise StoreDown(cause) from error
