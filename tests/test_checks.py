import pytest

from chat.checks import check_prices, check_project


def test_journeys_own_settings_pass():
    assert check_project() == []


@pytest.mark.parametrize(
    ("name", "value", "words"),
    [
        ("MIDDLEWARE", [], "CsrfViewMiddleware"),
        ("USE_TZ", False, "USE_TZ"),
        ("ASGI_APPLICATION", None, "Set ASGI_APPLICATION"),
        ("TEMPLATES", [], "APP_DIRS"),
        ("JOURNEY_AGENTS", ["no.such.Agent"], "JOURNEY_AGENTS: No module named 'no'"),
        ("JOURNEY_MODELS", {"fast": "acme:1"}, "JOURNEY_MODELS: Unknown provider 'acme'"),
        ("JOURNEY_TITLE_MODEL", "fast", "JOURNEY_TITLE_MODEL"),
        ("JOURNEY_IMAGE_MODEL", "anthropic:claude", "JOURNEY_IMAGE_MODEL"),
        ("JOURNEY_OBJECTS", {"a": "json.dumps"}, "must be a Pydantic model"),
        ("JOURNEY_TELEMETRY", True, "JOURNEY_TELEMETRY"),
    ],
)
def test_a_mistake_is_named(settings, name, value, words):
    setattr(settings, name, value)

    assert words in " ".join(message.msg for message in check_project())


def test_a_missing_context_processor_is_named(settings):
    settings.TEMPLATES = [{**settings.TEMPLATES[0], "OPTIONS": {}}]

    assert "context_processors.request" in check_project()[0].msg


def test_each_model_that_is_set_up_and_has_no_price_gets_a_warning(settings):
    settings.JOURNEY_PROVIDERS = {
        "anthropic": {"api_key": "key"},
        "local": {"base_url": "http://127.0.0.1/v1"},
    }
    settings.JOURNEY_MODELS = {
        "sturdy": {"model": "local:free", "fallback": "local:big"},
        "keyless": "openai:homemade",
    }
    settings.JOURNEY_PRICES = {"local:free": {"input": 0, "output": 0}}

    assert [(warning.id, warning.msg.split()[0]) for warning in check_prices()] == [
        ("chat.W001", "local:big")
    ]


def test_a_mistake_in_the_prices_is_left_to_the_check_that_names_it(settings):
    settings.JOURNEY_PROVIDERS, settings.JOURNEY_PRICES = {"anthropic": {"api_key": "key"}}, [4]

    assert (check_prices(), len(check_project())) == ([], 1)
