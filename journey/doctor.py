"""Checks what a deployment needs besides its model: the database, the data folder, mail and its address."""

import asyncio
import shutil
import stat
import uuid
from collections.abc import Callable, Iterator

import aiohttp
from django.conf import settings
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.core.mail import get_connection

from chat.ai.doctor import Finding
from chat.engine.mail import can_send_mail
from journey.postgres import database

LEAST_FREE_BYTES = 500 * 1024**2
TIMEOUT_SECONDS = 10


class Unwell(Exception):
    pass


class NotChecked(Exception):
    pass


def examine() -> Iterator[Finding]:
    checks: dict[str, Callable[[], str]] = {
        "Database": _check_database,
        "Data folder": _check_data_folder,
        "Uploads": _check_uploads,
        "Mail": _check_mail,
        "Public address": _check_address,
    }
    for subject, check in checks.items():
        try:
            yield Finding(subject, "ok", check())
        except NotChecked as reason:
            yield Finding(subject, "not checked", str(reason))
        except Exception as error:  # Each service has its own kinds, and one failure must not hide the next.
            yield Finding(subject, "FAILED", " ".join(str(error).split()) or type(error).__name__)


def _check_database() -> str:
    if (cluster := database.private_cluster()) and not cluster.folder.exists():
        raise NotChecked("There is none yet. `journey serve` makes it.")
    with database.available(), database.connect() as connection:
        version = f"Postgres {connection.info.server_version // 10_000}"
        if not database.is_up_to_date():
            raise Unwell(
                f"{version} has migrations pending. Run `journey migrate`, or start `journey serve`."
            )
    return version


def _check_data_folder() -> str:
    folder = settings.JOURNEY_DATA_DIR
    key, free = folder / "secret_key", shutil.disk_usage(folder).free
    (probe := folder / f"doctor-{uuid.uuid4().hex}").touch()
    probe.unlink()
    if key.exists() and key.stat().st_mode & stat.S_IROTH and folder.stat().st_mode & stat.S_IXOTH:
        raise Unwell(f"Every user of this machine can read {key}. Run `chmod 600` on it.")
    if free < LEAST_FREE_BYTES:
        raise Unwell(f"{folder} has only {free / 1024**2:.0f} MB free.")
    return f"{folder}, with {free / 1024**3:.1f} GB free"


def _check_uploads() -> str:
    content = uuid.uuid4().bytes
    name = default_storage.save(f"doctor-{content.hex()}", ContentFile(content))
    try:
        with default_storage.open(name) as file:
            if file.read() != content:
                raise Unwell("A file came back changed.")
    finally:
        default_storage.delete(name)
    return "A file was stored, read and deleted."


def _check_mail() -> str:
    if not can_send_mail():
        raise NotChecked("No mail is sent until JOURNEY_SMTP_URL is set.")
    server = f"{settings.EMAIL_HOST}:{settings.EMAIL_PORT}"
    try:
        with get_connection():
            pass
    except OSError as error:
        raise Unwell(f"{server} refused: {error}. Check JOURNEY_SMTP_URL.") from error
    if settings.DEFAULT_FROM_EMAIL.endswith("@localhost"):
        raise Unwell(f"Few servers take mail from {settings.DEFAULT_FROM_EMAIL}. Set JOURNEY_MAIL_FROM.")
    return f"{server} let Journey in. `journey sendtestemail ADDRESS` sends a message."


def _check_address() -> str:
    if not settings.JOURNEY_URL:
        raise NotChecked("JOURNEY_URL is not set. Links in mail need it.")
    return asyncio.run(_visit(settings.JOURNEY_URL))


async def _visit(url: str) -> str:
    async with aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(TIMEOUT_SECONDS)) as http:
        try:
            async with http.get(f"{url}/healthz") as response:
                if response.status != 200 or "database" not in await response.text():
                    said = await response.text() if response.content_type == "application/json" else ""
                    raise Unwell(f"{url}/healthz is not that of a healthy Journey: {response.status} {said}")
            # Journey accepts this socket, and then closes it because there is no such conversation.
            async with http.ws_connect(f"{url}/ws/c/{uuid.uuid4()}/?after=1", origin=url):
                pass
        except aiohttp.WSServerHandshakeError as error:
            raise Unwell(
                f"Pages load, but a websocket got {error.status}. The proxy must pass them on."
            ) from error
        except (aiohttp.ClientError, TimeoutError) as error:
            raise Unwell(f"{url} did not answer. Is Journey running? {error}") from error
    return f"{url} serves pages and websockets."
