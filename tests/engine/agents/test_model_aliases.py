from decimal import Decimal

import pytest
from django.core.exceptions import ImproperlyConfigured

from chat.engine.agents.model_aliases import get_model
from chat.engine.agents.registry import agents
from chat.engine.core.model import Usage
from chat.engine.errors import Refusal
from chat.models import Account
from chat.testing import ErrorEvent, Hold, HttpError, Thinking, ToolUse, Turn
from tests.interview.questions import NAME
from tests.support.talk import publish_journey, wait_until

CARD = ToolUse("askUser", {"question": "Which?", "options": [{"label": "Tea"}, {"label": "Coffee"}]})


def authors(talk):
    return list(
        talk.conversation.messages.filter(role="assistant").order_by("depth").values_list("model", flat=True)
    )


def test_a_conversation_survives_a_change_of_provider_even_across_an_open_card(
    claude, gpt, start_chat, settings
):
    claude.add(Turn(Thinking("Hm"), CARD), Turn(Thinking("So"), "Back."))
    gpt.add(Turn(Thinking("Well"), CARD))
    talk = start_chat()

    talk.say("Hi")
    settings.JOURNEY_MODEL = "local:small"
    talk.tap("Tea")
    settings.JOURNEY_MODEL = "anthropic:claude"
    talk.tap("Coffee")

    assert (talk.shown[-1], gpt.rejections) == ("Back.", [])
    assert [author.partition(":")[0] for author in authors(talk)] == ["anthropic", "local", "anthropic"]
    assert "Tea" in gpt.prompts[0].results[0].text and "Well" not in str(claude.requests)


def test_an_agent_names_an_alias_whose_settings_yield_to_its_own(gpt, start_chat, settings, monkeypatch):
    defaults = {"effort": "low", "temperature": 0.2}
    settings.JOURNEY_MODELS = {
        "fast": "tuned",
        "tuned": {"model": "local:q", "settings": defaults, "think_tags": True},
    }
    monkeypatch.setattr(agents()["assistant"], "model", "fast")
    gpt.add("<think>Hm</think>Hello.")
    talk = start_chat()

    talk.say("Hi")

    assert (gpt.requests[0]["reasoning_effort"], gpt.requests[0]["temperature"]) == ("medium", 0.2)
    assert talk.shown == ["> Hi", "Hello."]


def test_a_journey_has_its_own_model_and_no_other_once_that_is_gone(claude, gpt, start_journey, settings):
    settings.JOURNEY_MODELS = {"private": "local:small"}
    gpt.add(lambda prompt: "Go on.")
    talk = start_journey(NAME, {"key": "town", "question": "Town?"}, model="private")

    talk.say("Acme")
    assert "local:small" in authors(talk)

    settings.JOURNEY_MODELS = {}
    talk.say("Oslo")
    assert (authors(talk)[-1], claude.requests) == ("guided", [])


def test_a_journey_with_an_unknown_model_is_not_published(db):
    with pytest.raises(Refusal, match="model: Unknown provider 'acme'"):
        publish_journey(NAME, model="acme:big")


@pytest.fixture
def sturdy(claude, gpt, settings, start_chat):
    settings.JOURNEY_MODELS = {"sturdy": {"model": "anthropic:claude", "fallback": "local:small"}}
    settings.JOURNEY_MODEL = "sturdy"
    settings.JOURNEY_PRICES = {
        "anthropic:claude": {"input": 9, "output": 9},
        "local:small": {"input": 1, "output": 2},
    }
    return start_chat()


@pytest.mark.parametrize(
    "failure", [HttpError(529), HttpError(401), HttpError(400), Turn(Thinking(), ErrorEvent())]
)
def test_the_fallback_answers_at_once_under_its_own_name_and_price(claude, gpt, sturdy, failure):
    claude.add(failure)
    gpt.add(Turn("Here.", usage=Usage(1_000_000, 1_000_000)))

    sturdy.say("Hi")

    assert (sturdy.shown[-1], authors(sturdy), len(claude.requests)) == ("Here.", ["local:small"], 1)
    first_try = claude.usage.total * Decimal(9) / 1_000_000
    assert Account.objects.get(scope="site").cost == pytest.approx(3 + first_try, abs=first_try / 4)


def test_a_reply_that_has_begun_is_tried_again_by_its_own_model(claude, gpt, sturdy):
    claude.add(Turn("Hel", hold := Hold(), ErrorEvent()), "Hello.")
    sturdy.send("Hi")
    worker = sturdy.start_worker()
    wait_until(lambda: sturdy.draft == "Hel")

    hold.release()
    worker.finish()

    assert (sturdy.shown[-1], gpt.requests) == ("Hello.", [])


def test_the_fallback_stands_in_for_a_model_with_no_key(gpt, settings):
    settings.JOURNEY_MODELS = {"sturdy": {"model": "anthropic:claude", "fallback": "local:small"}}

    assert get_model("sturdy").id == "local:small"


@pytest.mark.parametrize(
    ("alias", "words"),
    [
        ({"model": "openai:gpt", "fallback": "mine"}, "leads back to itself"),
        ({"model": "openai:gpt", "settings": {"warmth": 1}}, "'warmth' is not one of"),
        ({"model": "openai:gpt", "settings": {"effort": "heroic"}}, "effort"),
        ({"model": "openai:gpt", "middleware": ["no.such.Guard"]}, "middleware"),
        ({"modle": "openai:gpt"}, "modle"),
        ("quick", "'quick' must be 'provider:model', or one of: mine"),
    ],
)
def test_a_mistake_in_an_alias_is_named(settings, alias, words):
    settings.JOURNEY_MODELS = {"mine": alias}

    with pytest.raises(ImproperlyConfigured, match=words):
        get_model("mine")


def test_naming_a_provider_or_an_option_keeps_the_key_in_the_environment(settings, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "from-the-environment")
    settings.JOURNEY_PROVIDERS = {"anthropic": {"cache_ttl": "1h"}}

    assert (get_model().api_key, get_model().cache_ttl) == ("from-the-environment", "1h")


@pytest.mark.parametrize("refusals", [[], [HttpError(400, "Invalid `signature` in `thinking` block")]])
def test_a_chat_that_opus_began_goes_on_with_the_default_model(claude, start_chat, settings, refusals):
    default, settings.JOURNEY_MODEL = settings.JOURNEY_MODEL, "anthropic:claude-opus-5-6"
    claude.add(Turn(Thinking("Hm"), CARD), *refusals, "Tea it is.")
    talk = start_chat()
    talk.say("Hi")

    settings.JOURNEY_MODEL = default
    talk.tap("Tea")

    assert authors(talk) == ["anthropic:claude-opus-5-6", "anthropic:claude-sonnet-5-6"]
    assert ("signature" in str(claude.requests[-1])) == (not refusals)
