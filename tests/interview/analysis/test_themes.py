import csv
import json
from io import StringIO

import pytest

from chat import conversations
from chat.interview.analysis import batches, jobs
from chat.interview.models import Activity, Analysis, Evidence, Finding, Journey, Label
from chat.testing import HttpError
from tests.interview.analysis.conftest import INBOX, THEMES, answer, counts, page_of, publish, read
from tests.interview.answers.test_erasure import tables_holding
from tests.support.analyst import analyst, reply_to, sent_in
from tests.support.sheets import ask


def test_the_cost_is_shown_before_anything_is_sent_and_follows_the_price(
    operator, ids, claude, work, settings
):
    page = operator.get(THEMES).text
    work(minute_passes=True)
    assert "There are 4 interviews to read. Estimated cost: <strong>" in page
    assert claude.requests == []
    model = settings.JOURNEY_MODEL = "anthropic:dear"
    settings.JOURNEY_PRICES = {model: {"input": 0, "output": 10_000}}
    assert "<strong>$5.00</strong>" in operator.get(THEMES).text
    settings.JOURNEY_PRICES = {}
    assert "has no price" in operator.get(THEMES).text


def test_progress_is_shown_and_then_counts_shares_and_quotes_that_lead_to_interviews(
    operator, ids, work, claude
):
    operator.post(THEMES, do="start")
    page = operator.get(THEMES).text
    assert "0 of 4 done" in page and "every 3s" in page
    work()
    assert counts() == {"Long waits": 2, "Kind staff": 2}
    assert len(claude.requests) == 1
    page = operator.get(THEMES).text
    assert "Up to date" in page and "every 3s" not in page
    assert "<b>50%</b>" in page and "Made by AI" in page and "1 person fits no theme" in page
    assert f'{INBOX}{ids[1]}/"><q>A long wait at the desk</q>' in page
    assert "Long waits" in operator.get("/manage/test/findings/").text
    assert "Long waits" in operator.get(f"{INBOX}{ids[1]}/").text


def test_the_filters_narrow_the_counts_and_a_theme_narrows_the_inbox(operator, themed):
    for page in (THEMES, "/manage/test/findings/"):
        assert "100%" in operator.get(page, q="desk").text
    shown = operator.get(THEMES, q="desk").context["themes"]
    assert [(one.label.name, one.count, one.of) for one in shown] == [
        ("Long waits", 1, 1),
        ("Kind staff", 0, 1),
    ]
    rows = operator.get(INBOX, theme=Label.objects.get(name="Long waits").pk).context["rows"]
    assert {row["interview"].pk for row in rows} == set(themed[:2])
    gone = operator.get(INBOX, theme="999999")
    assert "merged or deleted" in gone.text and gone.context["rows"] == []


def test_a_new_answer_is_added_without_sending_the_old(themed, claude, work):
    answer("Nowhere to park, and what a wait", completes=False)
    work(minute_passes=True)
    work(minute_passes=True)
    [later] = map(sent_in, claude.prompts[1:])
    assert later["answers"] == [{"id": 1, "said": ["Nowhere to park, and what a wait"]}]
    assert counts() == {"Long waits": 3, "Kind staff": 2, "Hard to park": 1}


def test_a_long_backlog_goes_from_job_to_job(operator, ids, work, monkeypatch, claude):
    for module in (batches, jobs):
        monkeypatch.setattr(module, "INTERVIEWS_A_JOB", 3)
    operator.post(THEMES, do="start")
    work()
    assert [len(sent_in(prompt)["answers"]) for prompt in claude.prompts] == [3, 1]


def test_invented_quotes_ids_and_themes_are_dropped(operator, ids, claude, work):
    def liar(prompt):
        sent = sent_in(prompt)
        reply = reply_to(sent)
        reply["new_themes"] += [{"name": name, "description": ""} for name in ("Made up", "Borrowed", "Cut")]
        reply["answers"].append({"id": 77, "themes": [{"theme": "Made up", "quote": "kind"}]})
        for entry, given in zip(reply["answers"], sent["answers"], strict=False):
            anothers = "at the desk" if "desk" not in given["said"][0] else "Everyone was kind"
            entry["themes"] += [
                {"theme": "Made up", "quote": "They were rude"},
                {"theme": "Borrowed", "quote": anothers},
                {"theme": "Cut", "quote": given["said"][0][:-3]},
                {"theme": "Never proposed", "quote": given["said"][0]},
                {"theme": "Made up", "quote": "."},
            ]
        return json.dumps(reply)

    claude.add(liar)
    operator.post(THEMES, do="start")
    work()
    assert counts() == {"Long waits": 2, "Kind staff": 2}
    assert Finding.objects.get(outcome="failed").interview_id == ids[3]
    assert "1 interview is left out" in operator.get(THEMES).text

    claude.add(analyst)
    operator.post(THEMES, do="start")
    work()
    assert set(Finding.objects.values_list("outcome", flat=True)) == {"read"}


def test_a_themes_name_and_description_quote_nobody(operator, claude, work):
    publish()
    answer("I could not park")
    themes = [
        {"name": "A “disgrace” to park", "description": 'As one put it, "they towed my car".'},
        {"name": "Drivers' troubles", "description": "People couldn't get there."},
    ]
    mentions = [{"theme": theme["name"], "quote": "could not park"} for theme in themes]
    claude.add(json.dumps({"new_themes": themes, "answers": [{"id": 1, "themes": mentions}]}))
    operator.post(THEMES, do="start")
    work()
    assert list(Label.objects.values_list("name", "description")) == [
        ("A disgrace to park", ""),
        ("Drivers' troubles", "People couldn't get there."),
    ]


def test_a_quote_is_stored_as_the_person_wrote_it(operator, claude, work):
    publish()
    answer("Honestly I couldn’t\nPARK anywhere")
    mention = {"theme": "parking", "quote": '"couldn\'t park"'}
    themes = [{"name": "Parking", "description": ""}]
    claude.add(json.dumps({"new_themes": themes, "answers": [{"id": 1, "themes": [mention, mention]}]}))
    operator.post(THEMES, do="start")
    work()
    assert Evidence.objects.get().quote == "couldn’t\nPARK"


def test_a_model_cannot_propose_more_themes_than_there_is_room_for(operator, ids, claude, work, monkeypatch):
    monkeypatch.setattr(batches, "MAX_PROPOSED_THEMES", 1)
    operator.post(THEMES, do="start")
    work()
    assert counts() == {"Long waits": 2}


def test_a_model_that_writes_nonsense_is_stopped(operator, ids, claude, work):
    for _ in range(6):
        answer("More of a wait")
    claude.add(lambda prompt: "Gladly!")
    operator.post(THEMES, do="start")
    work()
    work(minute_passes=True)
    assert len(claude.requests) == 2 * (1 + jobs.MAX_FAILURES_IN_A_ROW)
    assert "could not be used" in operator.get(THEMES).text


def test_a_lack_of_credit_is_shown_and_blamed_on_no_interview(operator, ids, claude, work):
    claude.add(lambda prompt: HttpError(400, "Your credit balance is too low"))
    operator.post(THEMES, do="start")
    work()
    assert "credit balance" in operator.get(THEMES).text
    assert len(claude.requests) == 1 and not Finding.objects.exists()


def test_an_outage_is_waited_out(operator, ids, claude, work):
    claude.add(*[HttpError(529)] * 3)
    operator.post(THEMES, do="start")
    work()
    work(minute_passes=True)
    assert "could not be reached" in operator.get(THEMES).text and counts() == {}
    Analysis.objects.update(retry_at="2020-01-01T00:00Z")
    work(minute_passes=True)
    assert counts()["Long waits"] == 2


def test_it_stops_short_of_a_cap_and_goes_on_when_that_is_raised(operator, ids, claude, work, settings):
    settings.JOURNEY_JOURNEY_TOKENS = 10_000  # One call's reservation fits in all of it, but not in 80%.
    operator.post(THEMES, do="start")
    work()
    page = operator.get(THEMES).text
    assert "this journey’s spending limit" in page and "Go on" in page and "guided mode" not in page
    assert claude.requests == []
    settings.JOURNEY_JOURNEY_TOKENS = 15_000
    operator.post(THEMES, do="start")
    work()
    assert counts()["Long waits"] == 2


def test_nothing_is_read_while_it_is_paused(operator, themed, claude, work):
    operator.post(THEMES, do="pause")
    answer("The price")
    work(minute_passes=True)
    assert len(claude.requests) == 1 and "There is 1 interview to read" in operator.get(THEMES).text


@pytest.mark.parametrize("button", ["delete", "again"])
def test_deleting_asks_first(operator, themed, button):
    assert 'name="sure"' in operator.post(THEMES, do=button).text and counts()
    operator.post(THEMES, do=button, sure="yes")
    assert counts() == {} and not Finding.objects.exists()


def test_a_renamed_theme_takes_new_answers(operator, themed, work):
    page = page_of("Long waits")
    assert operator.post(page, do="rename", name="kind  STAFF").status_code == 422
    operator.post(page, do="rename", name="Waiting")
    answer("What a wait")
    work(minute_passes=True)
    assert counts() == {"Waiting": 3, "Kind staff": 2}
    assert Activity.objects.filter(what="Renamed a theme of “Story”.").exists()


def test_merging_counts_a_person_once(operator, themed):
    page, fields = page_of("Kind staff"), {"do": "merge", "into": Label.objects.get(name="Long waits").pk}
    assert "cannot be undone" in operator.post(page, **fields).text
    operator.post(page, **fields, sure="yes")
    assert counts() == {"Long waits": 3}
    assert operator.get(page)["Location"] == THEMES


def test_a_merged_name_guides_the_model_until_its_people_are_erased(operator, themed, claude, work):
    theirs, waits = answer("Nowhere to park"), Label.objects.get(name="Long waits")
    work(minute_passes=True)
    operator.post(page_of("Hard to park"), do="merge", into=waits.pk, sure="yes")
    answer("No parking")
    work(minute_passes=True)
    offered = {"name": waits.name, "description": waits.description, "also": ["Hard to park"]}
    assert offered in sent_in(claude.prompts[-1])["themes"]
    assert counts() == {"Long waits": 4, "Kind staff": 2}
    conversations.erase(theirs)
    assert tables_holding("Hard to park") == set()


def test_the_model_splits_a_theme_reading_only_its_answers(operator, themed, claude, work):
    operator.post(page_of("Long waits"), do="split", parts="", sure="yes")
    assert operator.post(page_of("Kind staff"), do="split", parts="", sure="yes").status_code == 422
    work()
    assert counts() == {"Kind staff": 2, "On the phone": 1, "At the desk": 1}
    assert len(sent_in(claude.prompts[-1])["answers"]) == 2
    assert not Label.objects.filter(is_new_part=True).exists()


def test_what_fits_none_of_the_operators_parts_stays(operator, themed, work):
    assert operator.post(page_of("Long waits"), do="split", parts="One", sure="yes").status_code == 422
    operator.post(page_of("Long waits"), do="split", parts="Phones\r\n\r\nEmail", sure="yes")
    work()
    assert counts() == {"Long waits": 1, "Kind staff": 2, "Phones": 1, "Email": 0}
    assert not Label.objects.filter(is_being_split=True).exists()


def test_a_reply_that_a_merge_overtook_is_not_stored(operator, themed, work, while_the_model_reads):
    answer("So kind")
    operator.post(THEMES, do="start")
    page, into = page_of("Kind staff"), Label.objects.get(name="Long waits").pk
    while_the_model_reads(lambda: operator.post(page, do="merge", into=into, sure="yes"))
    assert counts() == {"Long waits": 3}
    work()
    assert Finding.objects.count() == 5


def test_words_stay_text_in_the_prompt_the_page_and_the_export(operator, claude, work):
    publish()
    claude.add(analyst)
    interview = answer("=1+1 </note><img src=x> what a wait")
    operator.post(THEMES, do="start")
    work()
    operator.post(page_of("Long waits"), do="rename", name="@<img src=y>")
    assert "</note>" not in claude.prompts[0].said[0]
    for page in (THEMES, page_of("@<img src=y>"), INBOX, f"{INBOX}{interview}/", "/manage/test/findings/"):
        assert "<img src=" not in operator.get(page).text

    def rows(**query):
        return list(
            csv.reader(StringIO(read(operator.get(f"{THEMES}themes.csv", **query)).decode("utf-8-sig")))
        )

    assert rows()[1] == ["'@<img src=y>", "", "1", "1", "100.0"]
    assert rows(quotes="")[1][1:3] == ["'=1+1 </note><img src=x> what a wait", str(interview)]
    assert Activity.objects.filter(action="exported").count() == 2


def test_a_closed_question_is_themed_by_its_follow_ups(operator, start_journey, claude, work):
    claude.add(lambda prompt: HttpError(401))
    talk = start_journey(ask("story", "choice", options=["Kind", "Bad"], probe={"ask": ["Why?"]}))
    talk.tap("Kind")
    talk.say("The nurse was lovely but we could not park anywhere")
    claude.add(analyst)
    operator.post(THEMES, do="start")
    work()
    said = ["The nurse was lovely but we could not park anywhere"]
    assert sent_in(claude.prompts[-1])["answers"] == [{"id": 1, "said": said, "chose": ["Kind"]}]
    assert counts() == {"Hard to park": 1}
    assert "All themes and quotes" in operator.get("/manage/test/findings/").text


def test_a_repeats_entries_count_as_one_person(operator, claude, work):
    publish(ask("visits", "group", repeat={}, questions=[ask("how")]))
    claude.add(analyst)
    entries = {
        "visits[0]": "yes",
        "visits[0].how": "A wait",
        "visits[1]": "yes",
        "visits[1].how": "Kind, a wait",
    }
    answer("Fine", completes=False, **entries)
    operator.post("/manage/test/findings/themes/visits.how/", do="start")
    work()
    assert counts() == {"Long waits": 1, "Kind staff": 1}


def test_with_no_model_it_shows_phrases_and_says_why(operator):
    publish(ask("age", "number", required=False))
    for story in [
        "The waiting room was cold",
        "A dirty waiting room, waiting room!",
        "Cold. Café",
        "The cafe",
    ]:
        answer(story, completes=False)
    page = operator.get(THEMES)
    assert "Finding themes needs an AI" in page.text and "Find themes" not in page.text
    assert page.context["phrases"].commonest == [("waiting room", 2), ("café", 2), ("cold", 2)]
    assert len(operator.get(INBOX, q='"waiting room"').context["rows"]) == 2
    assert operator.post(THEMES, do="start").status_code == 409
    assert not Journey.objects.get().analyses.exists()
    assert operator.get("/manage/test/findings/themes/age/").status_code == 404
