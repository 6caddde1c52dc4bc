import re
from html import unescape

from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils.html import strip_tags

from chat.engine.commands.branches import edit_message, regenerate
from chat.engine.core.model import Usage
from chat.engine.core.parts import Reasoning
from chat.interview.question_types.base.question import FormData
from chat.interview.respondent.commands import correct_answer, skip_question
from tests.admin.records import Record, call, card


def words(html):
    return " ".join(unescape(strip_tags(html)).split())


def read(client, record, start='id="transcript"', end="</section>"):
    return words("<x " + client.get(record.url).text.split(start)[1].split(end)[0])


def picks(client, record):
    return [words(pick) for pick in re.findall(r'<li class="picked">(.*?)</li>', client.get(record.url).text)]


def test_it_reads_like_the_chat_with_the_rest_collapsed(reader):
    record = Record.chat().send("**Hello**").reply(Reasoning("Be kind."), "A **reply**", notes=["Psst."])
    html = reader.get(record.url).text

    assert '<p class="bubble" dir="auto">**Hello**</p>' in html
    assert "<p>A <strong>reply</strong></p>" in html
    collapsed = "".join(re.findall(r"<details(?![^>]* open).*?</details>", html, re.DOTALL))
    for hidden in ("Be kind.", "Psst.", "You are a helpful assistant."):
        assert hidden in collapsed
    assert f'href="/c/{record.id}/"' in html


def test_tokens_are_shown_per_step_and_in_total(reader):
    record = Record.chat().send("One").reply("A", usage=Usage(1200, 30))
    record.send("Two").reply("B", usage=Usage(5, 40, 1200, 7), stop="length")

    transcript = read(reader, record)
    assert "Run 1 · anthropic:scripted · 1,200 in, 30 out" in transcript
    assert "5 in, 40 out, 1,200 from cache, 7 to cache Ended early: length" in transcript
    assert "Tokens 2,482 1,205 in, 70 out" in read(reader, record, 'id="facts"', "</dl>")


def test_a_card_shows_what_was_picked_and_typed(reader):
    record = Record.chat().send("Paint").reply(card(labels=["Red", "Dark red", "Blue"], multiSelect=True))
    assert "Which colour? Red Dark red Blue askUser Waiting for an answer" in read(reader, record)

    record.tap(selected=["Dark red"], other="Teal")
    assert picks(reader, record) == ["Picked: Dark red", "Other: Teal"]
    assert '"selected": [ "Dark red" ], "other": "Teal" }' in read(reader, record)


def test_a_card_that_was_typed_past_says_so_and_the_text_is_shown_waiting(reader):
    record = Record.chat().send("Paint").reply(card()).send("Neither")
    assert "askUser Typed a reply instead" in read(reader, record)
    assert "Neither Waiting to be read" in read(reader, record)
    assert picks(reader, record) == []


def test_an_invalid_call_shows_what_the_model_wrote_and_what_it_was_told(reader):
    record = Record.chat().send("Go").reply(call("launch", '{"to": "moo'))
    expected = """launch Invalid Input {"to": "moo Result There is no tool named 'launch'."""
    assert expected in read(reader, record)


def test_runs_show_their_retries_and_errors(reader):
    record = Record.chat().send("Hello").fail("401: no such key").send("Again")
    runs = read(reader, record, 'id="runs"', "</details>")
    assert re.search(
        "Run 1 Failed: auth .* busy · retry after 1.5 s Overloaded .* 401: no such key Run 2 Still running",
        runs,
    )


def test_other_branches_are_set_apart(reader):
    record = Record.chat().send("Cats").reply("Purr")
    regenerate(record.visitor, record.id, message_id=record.row.messages.last().pk)
    record.reply("Miaow")
    edit_message(record.visitor, record.id, message_id=record.row.messages.first().pk, text="Dogs")
    record.reply("Woof")

    said = re.compile("Cats|Purr|Miaow|Dogs|Woof|From the start|Show what this followed").findall
    assert said(read(reader, record)) == ["Dogs", "Woof"]
    others = said(read(reader, record, 'id="branches"'))
    assert others == ["From the start", "Cats", "Purr", "Show what this followed", "Miaow"]


def test_an_interview_shows_each_answer_with_its_state_words_and_source(reader):
    record = Record.interview()
    correct_answer(record.visitor, record.id, key="companyName", posted=FormData({"text": ["Acme"]}))
    correct_answer(record.visitor, record.id, key="monthlyAdBudget", posted=FormData({"text": ["about $5k"]}))
    interview = record.row.interview
    interview.state["open"] = "websiteUrl"
    interview.save()
    skip_question(record.visitor, record.id, key="websiteUrl")

    answers = read(reader, record, 'id="agent-panel"')
    assert "In progress" in answers and "3 of 12" in answers
    assert "$5,000 about $5k Answered · Typed" in answers
    assert "Skipped · Tapped" in answers
    assert answers.count("Not answered yet") == 9


def test_a_conversation_stays_readable_when_its_agent_is_gone(reader, settings):
    record = Record.interview().send("Acme").reply(card())
    settings.JOURNEY_AGENTS = ["chat.assistant.Assistant"]
    assert "Which colour? Red Blue" in read(reader, record)
    assert "<dd>interview</dd>" in reader.get(record.url).text


def test_an_empty_conversation_says_so(reader):
    assert read(reader, Record.chat()) == "Nothing has been said yet."


def test_the_number_of_queries_does_not_grow_with_the_transcript(reader, django_assert_num_queries):
    record = Record.chat().send("Paint").reply(card())
    with CaptureQueriesContext(connection) as few:
        reader.get(record.url)
    expected = len(few)
    for _ in range(5):
        record.tap(selected=["Red"]).fail().send("Again").reply(card())
    with django_assert_num_queries(expected):
        reader.get(record.url)
