"""Typed readers for environment variables. A blank variable counts as unset."""

import ipaddress
import json
import math
import os
import re
from decimal import Decimal
from pathlib import Path
from typing import Any
from urllib.parse import SplitResult, urlsplit

import dotenv

from journey import checkout
from journey.errors import SetupError


def load_dotenv() -> None:
    """Loads `.env` from the working folder, then from the checkout. The first to set a variable wins."""
    for folder in filter(None, [Path.cwd(), checkout.ROOT]):
        try:
            dotenv.load_dotenv(folder / ".env", encoding="utf-8-sig")
        except (OSError, ValueError) as error:
            raise SetupError(f"Cannot read {folder / '.env'}: {error}") from error
        # A relative path is relative to where it was written, so that every command means the same folder.
        if data := text("JOURNEY_DATA_DIR"):
            os.environ["JOURNEY_DATA_DIR"] = str(folder / os.path.expanduser(data))  # noqa: PTH111


def text(name: str, default: str = "") -> str:
    return os.environ.get(name, "").strip() or default


def hosts(name: str) -> list[str]:
    names = text(name).replace(",", " ").split()
    for host in names:
        if not re.fullmatch(r"\*|[a-zA-Z0-9.-]+|\[[0-9a-fA-F:.]+\]", host):
            raise SetupError(f"{name} takes host names with no scheme or port, not {host!r}.")
    return names


def choice(name: str, choices: list[str], default: str) -> str:
    value = text(name, default)
    if value not in choices:
        raise SetupError(f"{name} must be {' or '.join(choices)}, not {value!r}.")
    return value


def flag(name: str) -> bool:
    return choice(name, ["0", "1"], "0") == "1"


def count(name: str, default: int) -> int:
    value = text(name, str(default))
    if not value.isdecimal():
        raise SetupError(f"{name} must be a whole number, 0 or more, not {value!r}.")
    return int(value)


def amount(name: str, default: int) -> Decimal:
    value = text(name, str(default))
    if not re.fullmatch(r"[0-9]+(\.[0-9]+)?", value):
        raise SetupError(f"{name} must be a plain number such as 2.5, or 0 for no cap, not {value!r}.")
    return Decimal(value)


def seconds(name: str, default: float) -> float:
    value = text(name, str(default))
    try:
        number = float(value)
    except ValueError:
        number = math.nan
    if not 0 < number < math.inf:
        raise SetupError(f"{name} must be a number of seconds above 0, not {value!r}.")
    return number


def json_object(name: str, of: type = object) -> dict[str, Any]:
    try:
        value = json.loads(text(name, "{}"))
    except (ValueError, RecursionError) as error:
        raise SetupError(f"{name} must be JSON: {error}.") from None
    if not isinstance(value, dict) or not all(isinstance(item, of) for item in value.values()):
        holding = {"dict": " of objects", "str": " of strings"}.get(of.__name__, "")
        raise SetupError(f"{name} must be a JSON object{holding}.")
    return value


def token(name: str, shortest: int = 0) -> str:
    """Returns a secret, after checking that it can be sent in an HTTP header."""
    value = text(name)
    if not (value.isascii() and value.isprintable()) or " " in value:
        raise SetupError(f"{name} holds a space or a character that no key has. Copy it again.")
    if 0 < len(value) < shortest:
        raise SetupError(f"{name} must be {shortest} or more characters. Make one with: openssl rand -hex 32")
    return value


def http_url(name: str) -> str | None:
    if not (value := text(name)):
        return None
    try:
        url = urlsplit(value)
        valid = url.scheme in {"http", "https"} and url.hostname and url.port != 0
    except ValueError:
        valid = False
    if not valid:
        raise SetupError(f"{name} must be an http:// or https:// address.")
    return value


def origin(name: str) -> SplitResult | None:
    """Returns a site's address as a browser writes it in an Origin header, or None if it is unset."""
    if not (value := http_url(name)):
        return None
    url = urlsplit(value.lower())
    if url.path.strip("/") or url.query or url.fragment or "@" in url.netloc or not url.netloc.isascii():
        raise SetupError(f"{name} takes only a scheme, an ASCII host name and a port: https://intake.example")
    usual_port = ":443" if url.scheme == "https" else ":80"
    return url._replace(netloc=url.netloc.removesuffix(usual_port), path="")


def networks(name: str, default: str) -> list[str]:
    try:
        return [str(ipaddress.ip_network(word)) for word in text(name, default).replace(",", " ").split()]
    except ValueError as error:
        raise SetupError(f"{name} takes addresses, or networks like 10.0.0.0/8: {error}.") from None


def secret_key(name: str) -> str:
    value = text(name)
    if value and (len(value) < 50 or len(set(value)) < 5):
        raise SetupError(f"{name} must be 50 or more random characters. Make one with: openssl rand -hex 32")
    return value


def redis_url(name: str) -> str | None:
    if not (value := text(name)):
        return None
    from redis.connection import parse_url

    try:
        parse_url(value)
    except ValueError:
        raise SetupError(f"{name} must be a Redis URL, like redis://:password@host:6379/0.") from None
    return value


def postgres_url(name: str) -> dict[str, Any] | None:
    """Returns a Postgres URL as libpq's connection parameters, or None if it is unset.

    An error never quotes the URL, which may hold a password.
    """
    import psycopg.conninfo  # Slow, and bin/setup reads this module on each start.

    if not (value := text(name)):
        return None
    example = "postgresql://user:password@host:5432/database"
    if not value.startswith(("postgresql://", "postgres://")):
        raise SetupError(f"{name} must be a Postgres URL, like {example}.")
    try:
        parameters = psycopg.conninfo.conninfo_to_dict(value)
    except (psycopg.ProgrammingError, ValueError):
        raise SetupError(f"{name} is malformed. Write it like {example}, percent-encoded.") from None
    if not parameters.get("dbname"):
        raise SetupError(f"{name} names no database. Write it like {example}.")
    return parameters
