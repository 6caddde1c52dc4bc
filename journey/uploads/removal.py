"""Removes an erased file that the store could not remove at the time."""

import asyncio

from django.core.files.storage import default_storage

from chat.background import task

RETRY_SECONDS = 60


@task("journey.remove_upload", retry_seconds=RETRY_SECONDS)
async def remove_upload(name: str) -> None:
    await asyncio.to_thread(remove_now, name)


def remove_now(name: str) -> None:
    """Removes the file or raises, where the S3 store's `delete` would leave a failure to a job."""
    getattr(default_storage, "delete_now", default_storage.delete)(name)
