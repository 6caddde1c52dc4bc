import os
import runpy
import stat
from unittest import mock

import pytest

from journey import checkout
from journey.errors import SetupError


@pytest.fixture
def read_settings(tmp_path, monkeypatch):
    """Evaluates the settings afresh, from an empty working folder beside an empty checkout."""
    for name in ["checkout", "elsewhere"]:
        (tmp_path / name).mkdir()
    monkeypatch.setattr(checkout, "ROOT", tmp_path / "checkout")
    monkeypatch.chdir(tmp_path / "elsewhere")

    def read(**env):
        with mock.patch.dict(os.environ, {"HOME": str(tmp_path / "home"), **env}, clear=True):
            return runpy.run_module("journey.settings")

    with mock.patch.dict("sys.modules") as modules:
        del modules["journey.settings"]
        yield read


def test_the_defaults_are_safe(read_settings):
    settings = read_settings()
    assert settings["DEBUG"] is False
    assert settings["ALLOWED_HOSTS"] == ["localhost", "127.0.0.1", "[::1]"]
    assert settings["JOURNEY_PRIVATE_POSTGRES"]


def test_each_data_folder_keeps_a_private_key_of_its_own(read_settings):
    settings = read_settings()
    assert read_settings()["SECRET_KEY"] == settings["SECRET_KEY"]
    assert read_settings(JOURNEY_DATA_DIR="other")["SECRET_KEY"] != settings["SECRET_KEY"]
    assert stat.S_IMODE((settings["JOURNEY_DATA_DIR"] / "secret_key").stat().st_mode) == 0o600


def test_data_is_kept_in_the_checkout_or_else_under_home(read_settings, tmp_path, monkeypatch):
    assert read_settings()["JOURNEY_DATA_DIR"] == tmp_path / "checkout" / ".data"
    monkeypatch.setattr(checkout, "ROOT", None)
    assert read_settings()["JOURNEY_DATA_DIR"] == tmp_path / "home" / ".local" / "share" / "journey"


def test_the_environment_beats_the_working_folders_file_which_beats_the_checkouts(read_settings, tmp_path):
    (tmp_path / "checkout" / ".env").write_text("JOURNEY_MODEL=a:checkout\nJOURNEY_STARTS_PER_HOUR=0")
    (tmp_path / "elsewhere" / ".env").write_text("\ufeffJOURNEY_MODEL=a:here\r\n")
    assert read_settings()["JOURNEY_STARTS_PER_HOUR"] == 0
    assert read_settings()["JOURNEY_MODEL"] == "a:here"
    assert read_settings(JOURNEY_MODEL="a:environment")["JOURNEY_MODEL"] == "a:environment"


def test_a_relative_data_folder_is_relative_to_the_file_that_names_it(read_settings, tmp_path):
    (tmp_path / "checkout" / ".env").write_text("JOURNEY_DATA_DIR=state")
    assert read_settings()["JOURNEY_DATA_DIR"] == tmp_path / "checkout" / "state"


def test_a_blank_variable_is_an_unset_one(read_settings):
    settings = read_settings(DATABASE_URL="", JOURNEY_STALL_SECONDS=" ")
    assert settings["JOURNEY_PRIVATE_POSTGRES"]
    assert settings["JOURNEY_PROVIDERS"]["anthropic"]["stall_seconds"] == 60


def test_a_given_secret_key_is_used_and_never_written(read_settings):
    settings = read_settings(JOURNEY_SECRET_KEY="0123456789" * 5)
    assert settings["SECRET_KEY"] == "0123456789" * 5
    assert list(settings["JOURNEY_DATA_DIR"].iterdir()) == []


def test_the_sites_address_is_allowed_and_only_https_makes_cookies_secure(read_settings):
    plain, secure = (read_settings(JOURNEY_URL=f"{s}://Intake.example:443/") for s in ["http", "https"])
    assert plain["ALLOWED_HOSTS"][-1] == secure["ALLOWED_HOSTS"][-1] == "intake.example"
    assert plain["CSRF_TRUSTED_ORIGINS"] == ["http://intake.example:443"]
    assert secure["CSRF_TRUSTED_ORIGINS"] == ["https://intake.example"]
    assert "SESSION_COOKIE_SECURE" not in plain and plain["JOURNEY_TRUSTED_PROXIES"] == []
    assert secure["SESSION_COOKIE_SECURE"] and secure["JOURNEY_TRUSTED_PROXIES"] == [
        "127.0.0.1/32",
        "::1/128",
    ]


def test_every_part_of_a_database_url_is_used(read_settings):
    url = "postgres://app:p%40ss@db.example:6543/intake?sslmode=require"
    database = read_settings(DATABASE_URL=url)["DATABASES"]["default"]
    parts = [database[key] for key in ["USER", "PASSWORD", "HOST", "PORT", "NAME"]]
    assert parts == ["app", "p@ss", "db.example", "6543", "intake"]
    assert database["OPTIONS"]["sslmode"] == "require"


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("ANTHROPIC_API_KEY", "“hunter2”"),
        ("ANTHROPIC_BASE_URL", "localhost:9000"),
        ("ANTHROPIC_BASE_URL", "http://localhost:port"),
        ("JOURNEY_METRICS_TOKEN", "hunter2"),
        ("JOURNEY_S3_URL", "s3://bucket"),
        ("JOURNEY_S3_URL", "https://s3.example/"),
        ("JOURNEY_S3_URL", "https://s3.example/bucket/../other"),
        ("JOURNEY_S3_URL", "https://key:hunter2@s3.example/bucket"),
        ("DATABASE_URL", "mysql://app:hunter2@localhost/intake"),
        ("DATABASE_URL", "postgres://app:hunter2@localhost"),
        ("DATABASE_URL", "postgres://app:hunter2%zz@localhost/intake"),
        ("JOURNEY_ALLOWED_HOSTS", "https://intake.example"),
        ("JOURNEY_ALLOWED_HOSTS", "intake.example:8000"),
        ("JOURNEY_CACHE_TTL", "2h"),
        ("JOURNEY_DATA_DIR", "/dev/null/data"),
        ("JOURNEY_MESSAGES_PER_MINUTE", "1.5"),
        ("JOURNEY_RETRY_SECONDS", "nan"),
        ("JOURNEY_SECRET_KEY", "hunter2"),
        ("JOURNEY_STALL_SECONDS", "0"),
        ("JOURNEY_STARTS_PER_HOUR", "-1"),
        ("JOURNEY_TRUSTED_PROXIES", "proxy.example"),
        ("JOURNEY_URL", "intake.example"),
        ("JOURNEY_URL", "https://intake.example/journey/"),
        ("JOURNEY_URL", "https://app:hunter2@intake.example"),
        ("REDIS_URL", "localhost:6379"),
        ("REDIS_URL", "redis://:hunter2@localhost:port"),
    ],
)
def test_a_malformed_value_gets_one_line_that_names_it_and_quotes_no_secret(read_settings, name, value):
    with pytest.raises(SetupError, match=name) as error:
        read_settings(**{name: value})
    assert "\n" not in str(error.value)
    assert "hunter2" not in str(error.value)
