import pytest

from chat.web.live.markdown import render
from tests.interview.definitions.typeform.parts import (
    calculate,
    compare,
    ending,
    field,
    imported,
    required,
    rules,
)
from tests.support.sheets import sheet


@pytest.mark.parametrize(
    ("written", "plain", "html"),
    [
        ("*bold* and _italic_", "bold and italic", "<strong>bold</strong> and <em>italic</em>"),
        ("**bold**", "bold", "<strong>bold</strong>"),
        ("*_both_*", "both", "<em><strong>both</strong></em>"),
        ("*Note: *read this", "Note: read this", "<strong>Note:</strong> read this"),
        ("*Note:*read this", "Note:read this", "Note:read this"),
        ("*one**two*", "onetwo", "<strong>onetwo</strong>"),
        ("_Lungo_is long", "Lungois long", "<em>Lungo</em>is long"),
        (r"\*\* Preferred \_", "** Preferred _", "** Preferred _"),
        ("Card**", "Card**", "Card**"),
        ("2*3*4 and 5 * 6 * 7", "2*3*4 and 5 * 6 * 7", "2*3*4 and 5 * 6 * 7"),
        ("first_name or last_name", "first_name or last_name", "first_name or last_name"),
        ("one\ntwo", "one two", "one<br />two"),
        ("# 1\n> 2\n---", "# 1 > 2 ---", "# 1<br />&gt; 2<br />---"),
        ("<b> `a` [b] &amp;", "<b> `a` [b] &amp;", "&lt;b&gt; `a` [b] &amp;amp;"),
        ("{name} {{name}} {*a*}", "{name} {{name}} {a}", "{name} {{name}} {<strong>a</strong>}"),
    ],
)
def test_markup_is_plain_words_in_a_question_and_markdown_in_its_help(written, plain, html):
    [row] = sheet(imported(field("thing", title=written, description=written)).spec).rows

    assert row.question.question == plain
    assert render(row.question.help).replace("\n", "") == f"<p>{html}</p>"


def test_a_link_in_a_title_moves_to_the_help():
    title = r"Do you accept [our *terms*](https://example.org/a\_b)?"

    question = imported(field("terms", "legal", title, description="See https://example.org/_a_/b")).items[
        "terms"
    ]

    assert question.question == "Do you accept our terms?"
    assert question.help == "[our **terms**](https://example.org/a_b)\n\nSee https://example.org/_a_/b"


@pytest.mark.parametrize(
    ("recall", "piped"),
    [
        ("{{field:name}}", "{name}"),
        ("{{answer_4711}}", "{name}"),
        ("{{hidden:ad_id}}", "{ad_id}"),
        (r"{{hidden:ad\_id}}", "{ad_id}"),
        ("{{hidden_ad_id}}", "{ad_id}"),
        ("{{var:score}}", "{score}"),
        ("{{var_score}}", "{score}"),
        ("{{score}}", "{score}"),
        ("{{var:price}}", "0"),
        ("{{field:later}}", ""),
        ("{{field:greet}}", ""),
    ],
)
def test_recall_becomes_a_pipe_or_nothing_if_it_is_not_answered_by_then(recall, piped):
    journey = imported(
        {**field("name"), "id": "4711"},
        field("greet", title=f"Hello {recall}!"),
        field("later", "number"),
        hidden=["ad_id"],
        logic=[rules("name", calculate("add", 1, compare("name", "equal", "Ada")))],
    )

    assert (journey.items["greet"].question, journey.losses) == (f"Hello {piped}!", [])


def test_a_variable_is_recalled_as_it_stands_at_that_point():
    journey = imported(
        required("one", "number"),
        required("two", "number", title="You have {{var:score}}."),
        thankyou_screens=[{"ref": "bye", "title": "You got {{var:score}}."}],
        variables={"score": 10},
        logic=[rules(ref, calculate("add", ref, of="field")) for ref in ("one", "two")],
    )

    walked = sheet(journey.spec, {"one": 1, "two": 2})

    assert (walked.rows[1].question.question, walked.ending.item.text) == ("You have 11.", "You got 13.")


def test_the_welcome_screen_is_the_description_and_the_greeting():
    welcome = {"title": "*Hello*", "properties": {"description": "It is _short_.", "button_text": "Go"}}

    journey = imported(field("name"), welcome_screens=[welcome])

    assert (journey.spec.description, journey.spec.greeting, journey.losses) == (
        "Hello",
        "It is *short*.",
        [],
    )


def test_a_welcome_that_recalls_is_all_in_the_greeting():
    welcome = {"title": "Hello {{hidden:who}}{{field:name}}", "properties": {"description": "Ready?"}}

    spec = imported(field("name"), welcome_screens=[welcome], hidden=["who"]).spec

    assert (spec.description, spec.greeting) == ("", "Hello {who}\n\nReady?")


@pytest.mark.parametrize(
    ("screen", "settings", "redirect"),
    [
        (
            ending("bye", button_mode="redirect", redirect_url="https://a.example/?n={{field:name}}"),
            {},
            "https://a.example/?n={name}",
        ),
        (
            {**ending("bye", redirect_url="https://a.example/a b"), "type": "url_redirect"},
            {},
            "https://a.example/a%20b",
        ),
        (ending("bye", button_mode="redirect", redirect_url="https://a.example", show_button=False), {}, ""),
        (ending("bye", button_mode="reload", redirect_url="https://a.example"), {}, ""),
        (ending("bye"), {"redirect_after_submit_url": "https://b.example"}, "https://b.example"),
        (ending("default_tys"), {"redirect_after_submit_url": "https://b.example"}, "https://b.example"),
    ],
)
def test_an_ending_redirects_where_the_typeform_does(screen, settings, redirect):
    journey = imported(field("name"), thankyou_screens=[screen], settings=settings)

    assert (sheet(journey.spec, {"name": "Ada"}).ending.place.item.redirect, journey.losses) == (redirect, [])
