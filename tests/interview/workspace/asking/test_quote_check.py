import pytest

from chat.interview.workspace.asking.quote_check import checked
from chat.testing import Hold, ToolUse, Turn
from tests.interview.workspace import clinic
from tests.support.talk import wait_until

SOURCES = ["The wait was long, but the nurse didn’t rush me.", "Parking is dear", "等待时间太长了"]
MADE_UP = "the doctor was very rude"


@pytest.mark.parametrize(
    "text",
    [
        'One said "the nurse didn\'t rush me".',
        "One said “The wait was long…” and left.",
        "> the wait was **long**,\n> but the nurse\n\nSo it goes.",
        "有人说「等待时间太长」。",
        "It's the patients' view, and they don't mind a 5\" step & so on.",
    ],
)
def test_real_quotes_and_apostrophes_stay(text):
    assert checked(text, SOURCES) == text


@pytest.mark.parametrize(
    "form",
    [
        *('"{}"', "“{}”", "„{}“", "« {} »", "「{}」", "'{}'", "‘{}’", '*"{}"*', '_"{}"_'),
        *(
            "&quot;{}&quot;",
            "&amp;ldquo;{}&amp;rdquo;",
            '"{}',
            "\n> {}",
            "\n- > {}",
            "\n> Parking is dear\n{}",
        ),
        '"The wait was long, and {}"',
    ],
)
def test_an_invented_quote_is_removed(form):
    result = checked(f"One said {form.format(MADE_UP)}\n\nThe end.", SOURCES)

    assert ("rude" in result, "a quote was removed" in result, result[-8:]) == (False, True, "The end.")


def test_two_answers_cannot_be_joined_into_one_quote():
    assert "rush" not in checked('"didn’t rush me. Parking is dear"', SOURCES)


def test_a_term_and_the_askers_words_lose_their_marks():
    text = f'Nobody wrote "rude staff" or “{MADE_UP}”.'

    assert checked(text, SOURCES, [f"Who said {MADE_UP}?"]) == f"Nobody wrote rude staff or {MADE_UP}."


def test_a_chat_shows_only_quotes_that_it_has_read_and_streams_none(ask, claude):
    clinic.interview("José")
    talk, hold = ask(ToolUse("read_answers", {"words": "jose"}), "Read."), Hold()
    claude.add(Turn(f"“José” said “{MADE_UP}”.", ToolUse("drop_off", {"status": "in_progress"}), hold), "So.")
    talk.send("Quote them.")
    worker = talk.start_worker()
    wait_until(lambda: talk.draft)
    draft = talk.draft
    hold.release()
    worker.finish()

    assert "rude" not in draft
    assert talk.shown[-2].startswith("“José” said (a quote was removed")
