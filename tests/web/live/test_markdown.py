import re

import pytest
from hypothesis import given, settings

from chat.web.live.markdown import render
from tests.web.live.documents import documents
from tests.web.live.markup import Fragment

TAGS = {"p", "br", "hr", "a", "em", "strong", "del", "code", "pre", "blockquote", "ul", "ol", "li"}
TAGS |= {"table", "thead", "tbody", "tr", "th", "td", "h1", "h2", "h3", "h4", "h5", "h6"}
ATTRIBUTES = {"href", "target", "rel", "title", "tabindex", "class", "align", "start"}


def inert(text):
    html = Fragment(render(text))
    for tag, attributes in html.tags:
        assert tag in TAGS
        assert set(attributes) <= ATTRIBUTES
        assert not re.match(r"(?i)[\x00- ]*(javascript|vbscript|data|file):", attributes.get("href", ""))
        assert re.fullmatch(r"(language-\S*)?", attributes.get("class", ""), re.ASCII)
    return html


def tags(text):
    return " ".join(tag for tag, _ in inert(text).tags)


def test_lists_nest_and_keep_their_numbers():
    text = "3. three\n   - inner\n4. four"
    assert tags(text) == "ol li ul li li"
    assert inert(text).attributes("start") == ["3"]


def test_a_table_is_aligned_and_can_be_scrolled_by_keyboard():
    text = "| Plan | Price |\n|---|--:|\n| Pro | $9 |"
    assert tags(text) == "table thead tr th th tbody tr td td"
    assert inert(text).attributes("align") == ["right", "right"]
    assert inert(text).attributes("tabindex") == ["0"]


def test_code_is_kept_to_the_character():
    code = '<div>\n  <a href="">*a*</a> &amp;\n\n\t<img src="x" alt="y" />\n<pre><table>\n'
    assert tags(f"```html\n{code}```") == "pre code"
    assert inert(f"```html\n{code}```").text == code


def test_a_line_break_is_kept():
    assert tags("one\n**two** ~~three~~ `four`") == "p br strong del code"


@pytest.mark.parametrize("text", ["[a](https://example.com)", "<https://example.com>", "https://example.com"])
def test_a_link_opens_in_a_new_tab_and_tells_it_nothing(text):
    assert inert(text).tags[1] == (
        "a",
        {"href": "https://example.com", "target": "_blank", "rel": "noopener noreferrer nofollow"},
    )


@pytest.mark.parametrize("before", ["", "Text ", "   ", "> ", "- ", "1. ", "# ", "\ufeff", "Text\r\r"])
@pytest.mark.parametrize(
    "markup",
    [
        "<script>alert(1)</script>",
        '<img src="x" onerror="alert(1)">',
        '<div hx-post="/x" hx-trigger="load">a</div>',
        '</hx-partial><hx-partial hx-target="body">',
        "<style>p { color: red }</style>",
        "<!-- hidden -->",
        "<?php a ?>",
    ],
)
def test_raw_html_is_shown_as_text(before, markup):
    assert markup in inert(before + markup).text


@pytest.mark.parametrize("form", ["[words]({})", "![words]({})", "[words]\n\n[words]: {}", "[words](<{}>)"])
@pytest.mark.parametrize(
    "address",
    [
        "javascript:alert(1)",
        "JaVaScRiPt:alert(1)",
        "&#106;avascript&colon;alert(1)",
        "vbscript:run",
        "file:///notes.txt",
        "data:text/html,hello",
        "data:image/svg+xml,hello",
        "data:image/png;base64,AAAA",
    ],
)
def test_a_link_to_a_script_or_to_data_is_only_its_words(form, address):
    html = inert(form.format(address))
    assert (html.text, html.attributes("href")) == ("words", [])


@pytest.mark.parametrize("gap", ["&#9;", "&#10;", "\ufdd0", "&#xfdd0;", "\x00"])
def test_a_character_inside_a_scheme_is_not_dropped(gap):
    [address] = inert(f"[a](java{gap}script:alert(1))").attributes("href")
    assert address.startswith("java%")


@pytest.mark.parametrize(
    "text",
    [
        '[a](/b "c\\" hx-get=\\"/x")',
        '[a](/b"hx-get="/x)',
        '![a" hx-get="/x](/b)',
        '```a"hx-get="/x\ncode\n```',
        '```a hx-get="/x"\ncode\n```',
    ],
)
def test_a_quotation_mark_cannot_open_an_attribute(text):
    assert inert(text).attributes("hx-get") == []


@pytest.mark.parametrize("gap", [" ", "\t", "\f", "&#12;", "&#10;", "&#13;"])
def test_a_fence_cannot_borrow_a_class_of_the_page(gap):
    assert inert(f"```js{gap}card\ncode\n```").attributes("class") == ["language-js"]


@pytest.mark.parametrize(("alt", "shown"), [("A chart", "A chart"), ("", "https://example.com/a.png")])
def test_an_image_becomes_a_link(alt, shown):
    html = inert(f'![{alt}](https://example.com/a.png "Title")')
    assert (html.text, html.attributes("href")) == (shown, ["https://example.com/a.png"])


@pytest.mark.parametrize(
    ("inner", "shown"),
    [
        ("![Badge](/badge.png)", "Badge"),
        ("*![Badge](/badge.png)*", "Badge"),
        ("<ftp://a.test>", "ftp://a.test"),
    ],
)
def test_an_image_or_a_link_inside_a_link_is_that_links_text(inner, shown):
    html = inert(f"[{inner} here](/outer) [next](/next)")
    assert (html.text, html.attributes("href")) == (f"{shown} here next", ["/outer", "/next"])


def test_nul_and_lone_surrogates_are_replaced():
    assert inert("a\x00b\ud800c &#0; &#xd800;").text == "a�b�c � �"


@pytest.mark.parametrize(
    ("opening", "closing"),
    [
        (">", ""),
        ("- ", ""),
        ("> 1. ", ""),
        ("[", "](/a)"),
        ("![", "](/a)"),
        ("*a **a ", " a** a*"),
        ("<", ">"),
    ],
)
def test_pathological_nesting_is_rendered(opening, closing):
    assert "middle" in inert(opening * 5000 + "middle" + closing * 5000).text


@settings(derandomize=True, database=None, deadline=None, max_examples=500)
@given(documents)
def test_any_document_is_inert_and_has_no_text_outside_its_blocks(text):
    assert "\ufdd0" not in inert(text).text


def test_a_table_that_would_grow_a_thousandfold_is_shown_as_written():
    text = "|a" * 200 + "|\n" + "|-" * 200 + "|\n" + "b\n" * 300
    assert render(text) == f'<pre tabindex="0">{text}</pre>'
