"""Runs the example in docs/developers/agents.md, as it is written there."""

import sys
from copy import deepcopy

import pytest

from chat.engine.commands import starting, turns
from chat.engine.errors import Forbidden, Refusal
from chat.testing import ToolUse
from tests.support.docs import example, run
from tests.support.talk import Talk, form
from tests.web.views.people import signed_in


@pytest.fixture
def clerk(transactional_db, settings, tmp_path, monkeypatch):
    (tmp_path / "desk.py").write_text(example("developers/agents.md", "desk.py"))
    (tmp_path / "my-templates/desk").mkdir(parents=True)
    (tmp_path / "my-templates/desk/ask_date.html").write_text(
        example("developers/agents.md", "desk/ask_date.html")
    )
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.delitem(sys.modules, "desk", raising=False)
    monkeypatch.setattr("journey.settings.TEMPLATES", deepcopy(settings.TEMPLATES))  # The example changes it.
    mine = run(example("developers/agents.md", "mysettings.py"))
    settings.JOURNEY_AGENTS, settings.TEMPLATES = mine.JOURNEY_AGENTS, mine.TEMPLATES
    return signed_in("change_user", is_staff=True)


def test_the_front_desk_finds_asks_and_acts(clerk, claude, worker_loop, django_user_model):
    leaver = django_user_model.objects.create_user("temp-1", email="temp@example.org")
    django_user_model.objects.create_user("temp-2")
    address = clerk.post("/new/desk/", team="the night shift", most_results="1").url
    talk = Talk(worker_loop, clerk.visitor, clerk.user.conversations.get())
    claude.add(ToolUse("find_accounts", {"name": "temp"}), ToolUse("ask_date", {"question": "Last day?"}))
    talk.say("A temp is leaving")
    first, second = claude.prompts
    assert "the night shift" in first.instructions and (first.settings.effort, second.settings.effort) == (
        "low",
        "medium",
    )
    assert second.results[0].text == '["temp-1"]' and f'account {leaver.pk} "temp-1"' in second.notes[0]
    assert 'type="date"' in clerk.get(address).text

    claude.add(ToolUse("switch_off", {"username": "temp-1"}), "It is off.")
    turns.answer_card(talk.visitor, talk.id, call_id=talk.cards[0].call_id, data=form(day="2027-03-01"))
    talk.run()
    page = clerk.get(address).text
    assert "<b>2027-03-01</b>" in page and "Switch off the account temp-1?" in page
    talk.approve()
    leaver.refresh_from_db()
    assert (leaver.is_active, talk.shown[-1]) == (False, "It is off.")


def test_only_staff_start_it_and_only_with_valid_options(clerk):
    with pytest.raises(Forbidden):
        starting.start_conversation(signed_in().visitor, agent_name="desk")
    with pytest.raises(Refusal, match="most_results"):
        starting.start_conversation(clerk.visitor, agent_name="desk", options={"most_results": "many"})
