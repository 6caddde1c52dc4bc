import csv
import json
from io import StringIO
from uuid import uuid4

import pytest
from django.test import Client

from chat.interview.analysis import labels, summarising
from chat.interview.analysis.batches import Batch
from chat.interview.analysis.excerpts import Excerpt
from chat.interview.models import Analysis, Evidence, Finding, Label
from chat.interview.respondent import commands
from chat.models import Conversation
from chat.web.api.tokens import create_token
from tests.interview.analysis.conftest import INBOX, SUMMARIES, THEMES, answer, counts, publish, read
from tests.interview.workspace.test_exporting import sheets
from tests.support.analyst import sent_in
from tests.web.views.people import signed_in


@pytest.fixture
def summed_up(operator, ids, work):
    operator.post(SUMMARIES, do="save_tag", name="Delay", description="They had to wait")
    operator.post(SUMMARIES, do="start")
    work()
    return ids


def export(person, suffix):
    return read(person.get(f"/manage/test/answers.{suffix}"))


def through_the_api(user, path):
    secret = create_token(user, name="A script")
    return Client().get(path, headers={"Authorization": f"Bearer {secret}"}).json()


def test_it_is_off_until_the_operator_has_seen_the_cost(operator, ids, claude, work):
    operator.post(SUMMARIES, do="save_tag", name="Delay", description="They had to wait")
    answer("Another")
    work(minute_passes=True)
    assert "There are 5 interviews to read. Estimated cost" in operator.get(SUMMARIES).text
    assert claude.requests == [] and "by AI</th>" not in operator.get(INBOX).text


def test_the_inbox_and_the_interview_show_them_as_made_by_ai(operator, summed_up, claude):
    assert [len(sent_in(prompt)["interview"]) for prompt in claude.prompts] == [1] * 4
    inbox = operator.get(INBOX, ai_tag=Label.objects.get().pk)
    assert {row["interview"].pk for row in inbox.context["rows"]} == set(summed_up[:2])
    assert "Summary and tags, by AI" in inbox.text and "They said: A long wait" in inbox.text
    page = operator.get(f"{INBOX}{summed_up[0]}/").text
    assert "Made by AI" in page and ">The wait on the phone was endless</q>" in page


def test_a_completed_interview_is_done_by_itself_and_a_corrected_one_again(summed_up, claude, work):
    answer("Not finished", completes=False)
    new = answer("What a wait")
    work()
    assert counts() == {"Delay": 3}
    commands.correct_as_staff(new, key="story", text="Quick after all")
    assert counts() == {"Delay": 2}
    work()
    assert Finding.objects.get(interview=new).summary == "They said: Quick after all"
    assert len(claude.requests) == 6


def test_it_can_be_turned_on_for_new_interviews_alone(operator, ids, work):
    operator.post(SUMMARIES, do="start_new")
    new = answer("What a wait")
    work()
    assert Finding.objects.get().interview_id == new
    assert "The AI will read 5 interviews" in operator.post(SUMMARIES, do="again").text
    operator.post(SUMMARIES, do="again", sure="yes")
    work()
    assert Finding.objects.count() == 5


@pytest.mark.parametrize(
    ("summary", "quote", "is_shown"),
    [
        ("They were kept waiting, and didn't like it.", "long wait", True),
        ("They speak of “a long wait.”", "long wait", True),
        ("They waited.", "I waited for hours", False),
        ("They waited.", "", False),
        ('They called it "a disgrace".', "long wait", False),
        ("They called it 'a disgrace'.", "long wait", False),
        ("They called it »a disgrace«.", "long wait", False),
        ("They called it 「a disgrace」.", "long wait", False),
        ("They called it ‚a disgrace‘.", "long wait", False),
        ("They called it “a disgrace.", "long wait", False),
        pytest.param(f"They called it 'a disgrace{', really' * 80}'.", "long wait", False, id="cut short"),
        ('They waited by a 40" screen.', "long wait", True),
    ],
)
def test_a_summary_holds_up_only_if_the_persons_words_back_it(summary, quote, is_shown):
    batch = Batch(Analysis(), [Excerpt(uuid4(), [{"question": "Story?"}], ["A long wait at the desk"])], [])
    reply = summarising.Summary(summary=summary, quote=quote, tags=[])
    assert bool(summarising._checked(batch, reply)) == is_shown


@pytest.mark.parametrize(("quote", "is_shown"), [("long wait", True), ("Story?", False)])
def test_only_what_the_persons_words_back_is_shown(operator, claude, work, quote, is_shown):
    publish()
    interview = answer("A long wait at the desk")
    for name in ("Delay", "Angry"):
        operator.post(SUMMARIES, do="save_tag", name=name)
    tags = {"delay": "at the desk", "Angry": "I am furious", "Invented": "long wait"}
    claimed = [{"name": name, "quote": words} for name, words in tags.items()]
    claude.add(json.dumps({"summary": "They waited.", "quote": quote, "tags": claimed}))
    operator.post(SUMMARIES, do="start")
    work()
    assert ("Made by AI" in operator.get(f"{INBOX}{interview}/").text) == is_shown
    assert counts() == {"Delay": int(is_shown), "Angry": 0}


def test_tags_are_limited_changed_and_deleted(operator, summed_up, monkeypatch):
    tag = Label.objects.get().pk
    for wrong in [
        {"name": " "},
        {"name": "delay"},
        {"name": "x" * 61},
        {"name": "a", "description": "x" * 301},
    ]:
        assert operator.post(SUMMARIES, do="save_tag", **wrong).status_code == 422
    monkeypatch.setattr(labels, "MAX_SUMMARY_TAGS", 1)
    assert "up to 1 tags" in operator.post(SUMMARIES, do="save_tag", name="More").text
    operator.post(SUMMARIES, do="save_tag", tag=tag, name="Slow")
    assert "Delete the tag “Slow”?" in operator.post(SUMMARIES, do="delete_tag", tag=tag).text
    assert counts() == {"Slow": 2}
    operator.post(SUMMARIES, do="delete_tag", tag=tag, sure="yes")
    assert not Evidence.objects.exists() and Finding.objects.count() == 4


def test_exports_gain_keys_and_columns_only_while_it_is_in_use(operator, ids, work):
    before = {suffix: export(operator, suffix) for suffix in ("json", "csv")}
    operator.post(SUMMARIES, do="save_tag", name="=Delay", description="They had to wait")
    assert {suffix: export(operator, suffix) for suffix in before} == before
    for page in (SUMMARIES, THEMES):
        operator.post(page, do="start")
    work()

    second = json.loads(export(operator, "json"))[1]
    summary, themes = second.pop("ai_summary"), second.pop("ai_themes")
    assert second == json.loads(before["json"])[1]
    assert summary["tags"] == [{"name": "=Delay", "quote": "A long wait at the desk"}]
    assert themes == {"story": [{"name": "Long waits", "quote": "A long wait at the desk"}]}
    old, new = (
        list(csv.reader(StringIO(data.decode()))) for data in (before["csv"], export(operator, "csv"))
    )
    assert new[0] == [*old[0], "(ai_summary)", "(ai_tags)", "(ai_themes.story)"]
    assert new[2] == [*old[2], summary["text"], "'=Delay", "Long waits"]
    row = sheets(export(operator, "xlsx"))["Answers"][1]
    assert (row["Tags (by AI)"], row["Themes of Story (by AI)"]) == ("=Delay", "Long waits")

    for page in (SUMMARIES, THEMES):
        operator.post(page, do="delete", sure="yes")
    assert {suffix: export(operator, suffix) for suffix in before} == before
    assert counts() == {"=Delay": 0}


def test_the_api_gives_them_to_staff_and_not_to_the_person(operator, summed_up):
    person, path = signed_in().user, f"/api/interviews/{summed_up[2]}"
    Conversation.objects.filter(pk=summed_up[2]).update(user=person)
    assert through_the_api(operator.user, path)["ai_summary"]["quote"] == "Everyone was kind"
    assert "They said" in json.dumps(through_the_api(operator.user, "/api/journeys/test/interviews"))
    theirs = through_the_api(person, path)
    assert "answers" in theirs and "ai_summary" not in theirs
