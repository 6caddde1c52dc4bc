"""The commonest phrases in a question's answers. It needs no model, and reads a bounded sample."""

import re
import tomllib
from collections import Counter
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from django.conf import settings
from django.db.models import QuerySet
from django.db.models.expressions import RawSQL

from chat.interview.analysis.backlog import answers_to
from chat.interview.analysis.questions import OpenQuestion
from chat.interview.models import Interview, Journey
from chat.interview.reading.text import LETTER, fold

MAX_PHRASE_ANSWERS = 1000
_LONGEST_ANSWER, _LONGEST_PHRASE, _SHOWN = 500, 3, 20
_CLAUSE_END = re.compile(r"[.,;:!?()\n—，。、؟،]")
_WORD = re.compile(rf"(?:{LETTER}|[^\W_])+(?:['’-][^\W_]+)*")

Words = tuple[str, ...]


class Phrase(NamedTuple):
    text: str
    people: int

    @property
    def search(self) -> str:
        return f'"{self.text}"'


class Phrases(NamedTuple):
    commonest: list[Phrase]
    people: int  # Whose answers were read.
    is_a_sample: bool


def commonest_phrases(journey: Journey, question: OpenQuestion, interviews: QuerySet[Interview]) -> Phrases:
    """Returns the phrases that two or more of the latest people used, each counted once for a person."""
    theirs = interviews.filter(version__in=question.version_ids)
    latest = answers_to(journey, question).filter(interview__in=theirs).order_by("-pk")
    beginning = RawSQL("left(value #>> '{}', %s)", [_LONGEST_ANSWER])
    rows = list(latest.values_list("interview", "interview__language", beginning)[:MAX_PHRASE_ANSWERS])
    by_person: dict[object, set[Words]] = {}
    spellings: dict[Words, str] = {}
    for interview_id, language, text in rows:
        found = dict(_phrases_in(text or "", _stop_words(language or settings.LANGUAGE_CODE)))
        by_person.setdefault(interview_id, set()).update(found)
        spellings |= found
    counts = Counter(phrase for phrases in by_person.values() for phrase in phrases)
    commonest = [Phrase(spellings[words], counts[words]) for words in _most_telling(counts)]
    return Phrases(commonest, len(by_person), len(rows) == MAX_PHRASE_ANSWERS)


def _phrases_in(text: str, stop_words: frozenset[str]) -> Iterator[tuple[Words, str]]:
    """Yields each run of words that neither begins nor ends with a stop word, folded and as it was spelt."""
    for clause in _CLAUSE_END.split(text.lower()):
        spelt = _WORD.findall(clause)
        folded = [*map(fold, spelt)]
        telling = [len(word) > 1 and word not in stop_words for word in folded]
        for start in range(len(spelt)):
            for end in range(start + 1, min(start + _LONGEST_PHRASE, len(spelt)) + 1):
                if telling[start] and telling[end - 1]:
                    yield tuple(folded[start:end]), " ".join(spelt[start:end])


def _most_telling(counts: Counter[Words]) -> list[Words]:
    """Returns the commonest, without those that are mostly found inside a longer one."""
    shared = {words: count for words, count in counts.items() if count > 1}
    inside = {
        words[start:end]
        for words, count in shared.items()
        for start in range(len(words))
        for end in range(start + 1, len(words) + 1)
        if end - start < len(words) and count >= 0.8 * counts[words[start:end]]
    }
    return sorted(shared.keys() - inside, key=lambda words: (-shared[words], -len(words), words))[:_SHOWN]


@cache
def _stop_words(language: str) -> frozenset[str]:
    lists = tomllib.loads(Path(__file__).with_name("stop_words.toml").read_text(encoding="utf-8"))
    return frozenset(fold(word) for word in lists.get(language.partition("-")[0], "").split())
