"""Runs the examples in docs/developers/models.md, as they are written there."""

import sys
from importlib import import_module

import pytest

from chat.checks import mistakes_in_settings
from chat.engine.agents.model_aliases import get_model
from chat.testing import ToolUse
from tests.support.docs import example


@pytest.fixture(autouse=True)
def _examples(settings, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    for name in ["guards", "calls", "similar"]:
        (tmp_path / f"{name}.py").write_text(example("developers/models.md", f"{name}.py"))
        monkeypatch.delitem(sys.modules, name, raising=False)
    exec(example("developers/models.md", "settings.py"), given := {})
    settings.JOURNEY_PROVIDERS, settings.JOURNEY_MODELS = given["JOURNEY_PROVIDERS"], given["JOURNEY_MODELS"]


def test_the_settings_load():
    assert list(mistakes_in_settings()) == []
    assert [get_model(name).id for name in ["careful", "bedrock:claude"]] == [
        "anthropic:claude-haiku-5-5",
        "bedrock:claude",
    ]


async def test_the_plain_calls_plan_an_outing(model, member, capsys):
    model.add(
        ToolUse("weather", {"city": "Bergen"}),
        "It rains.",
        "Liquid sunshine!",
        '{"place": "Museum", "indoors": true}',
    )

    outing = await import_module("calls").plan(member)

    assert (outing.place, model.requests[1].results[0].text) == ("Museum", "Rain")
    assert capsys.readouterr().out == "Liquid sunshine!"


def test_the_guardrail_keeps_a_card_number_from_the_model_for_good(model, talk_to, member, settings):
    settings.JOURNEY_MODEL = "careful"
    model.add("Of course.")
    talk = talk_to("assistant", member)

    talk.say("Charge 4111 1111 1111 1111")
    talk.say("Can I pay in the shop?")

    assert talk.shown[1::2] == ["Please do not send card numbers here.", "Of course."]
    assert "4111" not in repr(model.requests)


async def test_the_closest_answer_is_found(gpt, settings):
    settings.JOURNEY_EMBEDDING_MODEL = "local:embedder"

    assert await import_module("similar").closest("banana", ["lemon", "papaya"]) == "papaya"
