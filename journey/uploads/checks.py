import uuid
from typing import Any

from django.core import checks
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from chat.engine.errors import StoreDown
from journey.uploads.removal import remove_now


@checks.register(checks.Tags.files, deploy=True)
def check_storage(**options: Any) -> list[checks.CheckMessage]:
    """Writes, reads and removes a file, for `journey check --deploy`."""
    try:
        name = default_storage.save(f"chat/check-{uuid.uuid4().hex}", ContentFile(b"check"))
        try:
            default_storage.open(name).close()
        finally:
            remove_now(name)
    except (StoreDown, OSError) as error:
        cause = error.cause if isinstance(error, StoreDown) else error
        return [checks.Error(f"Uploads cannot be kept. {cause}", id="journey.E001")]
    return []
