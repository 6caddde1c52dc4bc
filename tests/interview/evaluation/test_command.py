import io
import json
import re
from contextlib import nullcontext

import pytest
from django.core.management import CommandError, call_command
from django.db import connection

from chat.interview.definitions.bundled import load_bundled_journey
from chat.interview.evaluation import player
from chat.interview.evaluation.respondents import RESPONDENTS
from chat.interview.evaluation.scratch import PREFIX
from chat.interview.models import Interview, QuestionList
from chat.interview.signals import interview_completed
from chat.testing import Hold, Turn
from tests.support.interviewer import interviewer, record
from tests.support.server import ROOT
from tests.support.sheets import ask
from tests.support.talk import publish_journey

EXAMPLE = ROOT / "examples/evaluation"
SCHEMAS = f"SELECT nspname FROM pg_namespace WHERE starts_with(nspname, '{PREFIX}')"


def evaluate(*arguments):
    call_command("evaluate", *arguments, stdout=(output := io.StringIO()))
    return output.getvalue()


@pytest.fixture
def usual_tables(transactional_db, monkeypatch):
    """Saves migrating a schema for the evaluation, in tests that are not about keeping it apart."""
    monkeypatch.setattr("chat.interview.management.commands.evaluate.scratch_tables", nullcontext)


def test_every_respondent_knows_every_question_of_the_bundled_journey(db):
    load_bundled_journey()
    keys = {question["key"] for question in QuestionList.objects.get().items}
    assert [set(respondent.facts) for respondent in RESPONDENTS.values()] == [keys] * 5


def test_all_five_finish_the_journey_as_shipped_whatever_the_limits(transactional_db, settings):
    settings.JOURNEY_STARTS_PER_HOUR = settings.JOURNEY_MESSAGES_PER_MINUTE = 1
    publish_journey({"key": "mine", "question": "Mine?"}, slug="onboarding")
    output = evaluate()
    assert "spends nothing" in output
    marks = re.search(r"^Total +(\d+) +(\d+) +(\d+) .* 5 of 5 finished$", output, re.MULTILINE)
    assert sum(map(int, marks.groups())) == 60
    assert [question["key"] for question in QuestionList.objects.get().items] == ["mine"]


def test_the_four_manners_take_a_published_journey_and_leave_nothing_behind(
    transactional_db, settings, tmp_path
):
    settings.MEDIA_ROOT, results = tmp_path / "uploads", []
    publish_journey(ask("age", "number"), ask("photo", "file", accept=["image"]), slug="mine", format=2)

    def receive(result, **named):
        results.append(result)

    interview_completed.connect(receive)
    try:
        output = evaluate("--journey", "mine")
        assert interview_completed.has_listeners()
    finally:
        interview_completed.disconnect(receive)
    rows = re.findall(r"^(\w+) +(\d+) +0 +0 .* finished$", output, re.MULTILINE)
    assert rows == [
        *((name, "2") for name in ("terse", "rambling", "evasive", "contradicting")),
        ("Total", "8"),
    ]
    assert (results, Interview.objects.count(), settings.MEDIA_ROOT.exists()) == ([], 0, False)


def test_a_file_is_played_with_the_operators_answers(usual_tables):
    files = ["--journey", str(EXAMPLE / "repair.json"), "--answers", str(EXAMPLE / "answers.json")]
    output = evaluate("terse", "--transcripts", *files)
    assert re.search(r"^terse +4 +0 +0 ", output, re.MULTILINE)
    assert "person: 'The service was bad'" in output and "How did that affect you?" in output


@pytest.mark.parametrize(
    ("arguments", "sets", "error"),
    [
        (["--journey", "none"], None, "no journey 'none'"),
        (["--journey", "none.json"], None, "Cannot read none.json"),
        (["--journey", str(EXAMPLE / "answers.json")], None, "cannot be used"),
        (["off-topic", "--seed", "2"], None, "'off-topic' is scripted for the bundled journey"),
        (["--interviews", "101"], None, "from 1 to 100"),
        ([], [], "has 0 sets"),
        ([], [{}, {"websiteUrl": "no"}], "refuse set 2 of the answers. websiteUrl"),
    ],
)
def test_bad_input_is_refused_before_anything_is_spent(db, claude, tmp_path, arguments, sets, error):
    (file := tmp_path / "sets.json").write_text(json.dumps(sets))
    with pytest.raises(CommandError, match=error):
        evaluate(*arguments, *([] if sets is None else ["--answers", str(file)]))
    assert claude.requests == []


def test_it_fails_when_an_interview_does_and_clears_up_after_a_killed_one_too(transactional_db, monkeypatch):
    monkeypatch.setattr(player, "MAX_INPUTS_A_QUESTION", 0)
    with connection.cursor() as cursor:
        cursor.execute(f"CREATE SCHEMA {PREFIX}0")
    with pytest.raises(CommandError, match="terse wedged"):
        evaluate("terse")
    with connection.cursor() as cursor:
        cursor.execute(SCHEMAS)
        assert cursor.fetchall() == []


def test_an_interruption_keeps_the_results_so_far(usual_tables, monkeypatch):
    play = player.Player.play

    def interrupt_the_second(self):
        if self.respondent.name == "rambling":
            raise KeyboardInterrupt
        play(self)

    monkeypatch.setattr(player.Player, "play", interrupt_the_second)
    with pytest.raises(KeyboardInterrupt):
        call_command("evaluate", "--transcripts", stdout=(output := io.StringIO()))
    assert "1 of 1 finished" in output.getvalue() and "person: 'ledgerlark.io'" in output.getvalue()


def test_mistakes_are_named_before_anything_is_spent(claude, settings):
    with pytest.raises(CommandError, match=r"no respondent 'shy'.*terse"):
        evaluate("shy")
    settings.JOURNEY_PRICES = {"opus": 4}
    with pytest.raises(CommandError, match="JOURNEY_PRICES"):
        evaluate()
    assert claude.requests == []


def test_a_server_on_the_same_database_sees_nothing_of_it(claude, start_server):
    hold = Hold()
    claude.add(Turn(record(("companyName", "Ledgerlark"), hold=hold)), interviewer)
    server = start_server(
        ANTHROPIC_API_KEY=claude.api_key, ANTHROPIC_BASE_URL=claude.url, JOURNEY_MODEL="anthropic:homemade"
    )
    traces = """SELECT (SELECT count(*) FROM chat_conversation)
        + (SELECT count(*) FROM procrastinate_jobs WHERE args ? 'conversation')"""
    with server.spawn("evaluate", "terse") as process:
        try:
            hold.reached.wait(60)
            assert process.stdout.readline().startswith("This will spend tokens on anthropic:homemade.")
            assert (len(server.query(SCHEMAS)), server.query(traces)) == (1, [(0,)])
            hold.release()
            output = process.stdout.read()
            assert process.wait(60) == 0, output
        finally:
            process.terminate()
    assert "unpriced  1 of 1 finished" in output
    assert (server.query(SCHEMAS), server.query(traces)) == ([], [(0,)])
    assert not any(prompt.settings.output_schema for prompt in claude.prompts)
