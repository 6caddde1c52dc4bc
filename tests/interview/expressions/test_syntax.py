from contextlib import suppress
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from chat.interview.expressions.piping import Escaping, escape_braces, fill
from chat.interview.expressions.syntax import Call, ExpressionError, Literal, Reference, parse, write

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=200)

leaves = st.one_of(
    st.builds(Literal, st.booleans() | st.text(max_size=5) | st.integers(-99, 99).map(Decimal)),
    st.sampled_from(["a", "start-day", "kids[1].age", "home.city"]).map(Reference.to),
)
trees = st.recursive(
    leaves,
    lambda inner: st.one_of(
        st.builds(
            Call, st.sampled_from(["and", "or", "+", "-", "*", "/", "=", "<", "sum"]), st.tuples(inner, inner)
        ),
        st.builds(Call, st.just("not"), st.tuples(inner)),
    ),
    max_leaves=8,
)


@pytest.mark.parametrize(
    ("text", "written"),
    [
        ("{a}>1 AND NOT {b}==2 or true", "{a} > 1 and not {b} = 2 or true"),
        ("1 + 2 * 3 - 4", "(1 + 2 * 3) - 4"),
        ("1 - (2 - 3)", "1 - (2 - 3)"),
        ('{a} contains "it\'s"', "contains({a}, 'it''s')"),
        ("-{a} < -1.5", "0 - {a} < -1.5"),
        ("Sum({kids.age},\n {kids[0].age})", "sum({kids.age}, {kids[0].age})"),
    ],
)
def test_an_expression_is_read_with_the_usual_precedence(text, written):
    assert write(parse(text)) == written


@seeded
@given(trees)
def test_a_tree_that_is_written_reads_back(tree):
    assert parse(write(tree)) == tree


@seeded
@given(st.text("{}()'\",.+-*/<=>! a1notr[]", max_size=30))
def test_any_text_gives_a_tree_or_a_message(text):
    with suppress(ExpressionError):
        assert parse(write(parse(text)))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("age < 18", "Write {age} for an answer"),
        ("{plan} = Large", "'Large' for text"),
        ("({a} > 1", "ends too soon"),
        ("{a} > 1 && {b} > 1", "from character 9"),
        ("__import__('os').system('true')", "cannot be read"),
        ("not " * 41 + "true", "nested up to 40"),
        ("(" * 5000 + "1 + (1" * 2000, "up to 20,000 characters|ends too soon"),
        ("1 + " * 6000 + "1", "up to 20,000 characters"),
    ],
    ids=lambda value: value[:20],
)
def test_a_mistake_is_named(text, cause):
    with pytest.raises(ExpressionError, match=cause):
        parse(text)


def test_a_long_sum_is_not_deep():
    assert len(parse(" + ".join(["{a}"] * 1000)).arguments) == 1000


def test_only_a_key_in_single_braces_is_piped():
    assert fill("{a} {{a}} {not a key} {}", lambda reference: "X") == "X {a} {not a key} {}"


@seeded
@given(st.text("{}a .", max_size=12))
def test_escaped_words_come_out_as_they_went_in(text):
    assert fill(escape_braces(text), lambda reference: "piped") == text


def test_a_persons_words_stay_words_in_markdown_and_in_an_address():
    assert Escaping.MARKDOWN.escape("[x](y)\n# *z*") == r"\[x\]\(y\) \# \*z\*"
    assert Escaping.URL.escape("a&b=c/d") == "a%26b%3Dc%2Fd"
