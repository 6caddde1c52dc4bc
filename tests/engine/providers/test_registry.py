import subprocess
import sys

import pytest

from chat.engine.providers.registry import get_model


def test_a_model_knows_its_id_and_hides_its_key():
    model = get_model("anthropic:vendor:claude", {"anthropic": {"api_key": " secret\n", "base_url": None}})

    assert (model.id, model.api_key) == ("anthropic:vendor:claude", "secret")
    assert model.base_url == "https://api.anthropic.com"
    assert "secret" not in repr(model)


@pytest.mark.parametrize("options", [{}, *({"anthropic": {"api_key": key}} for key in (None, "", " "))])
def test_without_a_key_there_is_no_model(options):
    assert get_model("anthropic:claude", options) is None


@pytest.mark.parametrize("model_id", ["", "claude", "anthropic:", ":claude", "anthropic: claude"])
def test_a_malformed_id_is_refused(model_id):
    with pytest.raises(ValueError, match="must be 'provider:model'"):
        get_model(model_id, {})


def test_an_unknown_provider_is_named():
    with pytest.raises(ValueError, match=r"Unknown provider 'acme'.*Known: anthropic"):
        get_model("acme:one", {})


@pytest.mark.parametrize(
    ("option", "value"),
    [
        ("base_url", "localhost:8000"),
        ("base_url", "http://localhost:port"),
        ("stall_seconds", 0),
        ("cache_ttl", "2h"),
        ("temperature", 1),
        ("api_key", "“quoted”"),
        ("client_factory", "no.such.function"),
        ("format", "soap"),
    ],
)
def test_a_bad_option_is_named(option, value):
    with pytest.raises(ValueError, match=option):
        get_model("anthropic:claude", {"anthropic": {"api_key": "key", option: value}})


def test_another_provider_speaks_openais_format_and_needs_an_address_but_no_key():
    model = get_model("ollama:llama3:8b", {"ollama": {"base_url": "http://127.0.0.1:11434/v1"}})

    assert (type(model).__name__, model.id, model.name) == ("OpenAIModel", "ollama:llama3:8b", "llama3:8b")
    assert get_model("openai:gpt", {}) is None
    with pytest.raises(ValueError, match="openrouter needs a base_url"):
        get_model("openrouter:any", {"openrouter": {"api_key": "not for OpenAI"}})


def test_neither_the_sdk_nor_django_is_imported():
    program = """
import sys
import chat.testing
from chat.engine.providers.registry import get_model
assert get_model("anthropic:claude", {"anthropic": {"api_key": "key"}})
print({"anthropic", "django"} & sys.modules.keys())
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"
