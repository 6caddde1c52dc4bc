from decimal import Decimal

import pytest
from django.core.exceptions import ImproperlyConfigured

from chat.conf import DEFAULTS
from chat.engine.core.model import Usage
from chat.engine.spending.prices import cost_of

LISTED = "anthropic:claude-opus-4-6"  # 5 in, 25 out, 0.50 to read the cache, 6.25 or 10 to write it.
USAGE = Usage(input_tokens=1000, output_tokens=100, cache_read_tokens=10_000, cache_write_tokens=2000)


@pytest.mark.parametrize(("ttl", "cost"), [("5m", "0.025"), ("1h", "0.0325")])
def test_each_kind_of_token_is_charged_at_its_listed_price(settings, ttl, cost):
    settings.JOURNEY_PROVIDERS = {"anthropic": {"cache_ttl": ttl}}
    assert cost_of(LISTED, USAGE) == Decimal(cost)


@pytest.mark.parametrize("model", ["anthropic:homemade", "nobody:claude-opus-4-6", "guided", ""])
def test_an_unknown_price_is_not_zero(model):
    assert cost_of(model, USAGE) is None


def test_the_setting_overrides_the_list_and_can_say_that_a_model_is_free(settings):
    settings.JOURNEY_PRICES = {
        LISTED: {"input": 1, "output": 20, "cache_read": 0.1, "cache_write": 3},
        "anthropic:local": {"input": 0, "output": 0, "cache_read": 0, "cache_write": 0},
    }
    assert (cost_of(LISTED, USAGE), cost_of("anthropic:local", USAGE)) == (Decimal("0.01"), 0)


@pytest.mark.parametrize(
    ("options", "cost"),
    [
        ({"format": "anthropic"}, "0.0055"),
        ({"format": "anthropic", "cache_ttl": "1h"}, "0.007"),
        ({}, "0.014"),
    ],
)
def test_a_cache_price_that_is_left_out_follows_from_the_inputs(settings, options, cost):
    settings.JOURNEY_PROVIDERS = {"work": options}
    settings.JOURNEY_PRICES = {"work:big": {"input": 1, "output": 10}}
    assert cost_of("work:big", USAGE) == Decimal(cost)


def test_the_default_model_is_sonnet_and_has_a_price():
    assert DEFAULTS["JOURNEY_MODEL"] == "anthropic:claude-sonnet-5-6"
    assert cost_of(DEFAULTS["JOURNEY_MODEL"], Usage(1000, 100)) == Decimal("0.003")


@pytest.mark.parametrize(
    ("options", "listed"),
    [
        ({"base_url": "https://api.openai.com/v1"}, "openai:gpt-4o"),
        ({"format": "anthropic", "base_url": "https://gateway.example"}, LISTED),
    ],
)
def test_a_provider_under_another_name_has_its_sellers_prices(settings, options, listed):
    settings.JOURNEY_PROVIDERS = {"work": options}
    assert (
        cost_of(f"work:{listed.partition(':')[2]}", Usage(1000, 100)) == cost_of(listed, Usage(1000, 100)) > 0
    )


@pytest.mark.parametrize(
    ("prices", "cause"),
    [
        ([4, 20], "dictionary"),
        ({LISTED: {"input": 4}}, "output"),
        ({LISTED: {"input": -4, "output": 20}}, "input"),
        ({LISTED: {"input": 4, "output": 20, "cached": 1}}, "cached"),
        ({"claude-opus-4-6": {"input": 4, "output": 20}}, "provider:model"),
    ],
)
def test_a_mistake_in_the_setting_is_named(settings, prices, cause):
    settings.JOURNEY_PRICES = prices
    with pytest.raises(ImproperlyConfigured, match=f"JOURNEY_PRICES.*{cause}"):
        cost_of(LISTED, USAGE)
