"""The few turns of phrase that guided mode recognises without a model. In doubt, it recognises nothing."""

import re

from chat.interview.answers.answer_sheet import AnswerSheet
from chat.interview.answers.rows import Row
from chat.interview.reading.outcomes import Value

_CUE = (
    r"(?:actually|sorry|oops|wait|no|correction|please|(?P<verb>change|update|correct|set|make))\b[\s,:!.]*"
)
_CORRECTION = re.compile(
    rf"(?P<cue>(?:{_CUE}){{1,4}})?(?:(?:my|our|the)\s+)?(?P<subject>[\w ]{{2,60}}?)"
    r"(?:\s*(?P<colon>[:=])\s*|\s+(?:is|are|should be|to)\s+|(?(verb)\s+(?=[$€£¥\d])|(?!)))"
    r"(?:(?:actually|now|really)\s+)?(?P<value>.+)",
    re.IGNORECASE | re.DOTALL,
)
_INTRODUCTION = re.compile(r"^(?:we['’]re|we are|it['’]s|i['’]m|this is)\s+", re.IGNORECASE)
# A bare "we are" or "it's" is left alone, since some names begin that way.
_NAMING = re.compile(
    r"(?:(?:hi|hello|hey)\W+)?(?:"
    r"(?:we are|we['’]re|it is|it['’]s|i am|i['’]m|(?:my|our|the) \w+(?: is|['’]s)) (?:called|named)"
    r"|(?:my|our|the)(?: \w+)? name(?: is|['’]s)|we['’]re(?= (?-i:[A-Z]))"
    r"|nos llamamos|me llamo|se llama|nous nous appelons|je m['’]appelle|wir hei(?:ß|ss)en|ich hei(?:ß|ss)e"
    r")\s+(?P<name>\S.*)",
    re.IGNORECASE | re.DOTALL,
)
_ABBREVIATED = re.compile(r"(?:\b(?:inc|ltd|co|corp|bros|jr)|\.\w)\.$", re.IGNORECASE)
_MAX_NAME_WORDS = 8


def without_introduction(text: str, row: Row) -> str:
    """Reads "We are called Acme." as "Acme", where a name was asked for."""
    found = _NAMING.fullmatch(text) if _asks_for_a_name(row) else None
    if found is None:
        return text
    name = found["name"] if _ABBREVIATED.search(found["name"]) else found["name"].removesuffix(".")
    return name[1:-1] if re.fullmatch(r'["“][^"“”]+["”]', name) else name


def is_more_than_a_name(text: str, row: Row) -> bool:
    return _asks_for_a_name(row) and len(without_introduction(text, row).split()) > _MAX_NAME_WORDS


def find_correction(text: str, sheet: AnswerSheet, *, is_answer_due: bool) -> tuple[Row, str] | None:
    """Reads "Budget: 8k" and "actually, our budget is 8k" as that question and "8k"."""
    found = _CORRECTION.fullmatch(text)
    if found is None:
        return None
    subject = set(found["subject"].casefold().split())
    changeable = [row for row in sheet.settled if not row.question.needs_the_person]
    named = [row for row in changeable if subject and subject <= _words(row)]
    if len(named) != 1:
        return None
    # "Our company is a bakery" may well answer the open question, so a correction must announce itself.
    is_announced = found["cue"] or (found["colon"] and subject >= set(named[0].label.casefold().split()))
    return (named[0], found["value"]) if is_announced or not is_answer_due else None


def split_answers(text: str, row: Row, sheet: AnswerSheet) -> list[tuple[Row, str]]:
    """Reads "Acme, B2B SaaS, 5k a month" as three answers, but only if one is exactly an option."""
    first, *rest = re.split(r"[,;]\s+", text, maxsplit=8)
    if not rest or row.question.value_type.is_list or row.question.value_type.parts:
        return [(row, text)]
    others = [other for other in sheet.remaining if other is not row]
    claims = [(_claimant(part, others), part) for part in rest]
    found = {claimant.path: (claimant, part) for claimant, part in claims if claimant}
    if len(found) < len(rest) or not any(_is_a_choice(other) for other, _ in found.values()):
        return [(row, text)]
    return [*found.values(), (row, _INTRODUCTION.sub("", first))]


def _claimant(text: str, rows: list[Row]) -> Row | None:
    bare = text.rstrip(".!").casefold()
    matches = [row for row in rows if _is_a_choice(row) and bare in map(str.casefold, row.question.labels)]
    matches = matches or [
        row for row in rows if row.question.is_distinctive and isinstance(row.question.read(text), Value)
    ]
    return matches[0] if len(matches) == 1 else None


def _is_a_choice(row: Row) -> bool:
    return row.question.reads_any_words and bool(row.question.labels)


def _asks_for_a_name(row: Row) -> bool:
    return (
        row.question.reads_any_words
        and not row.question.labels
        and row.label.casefold().split()[-1:] == ["name"]
    )


def _words(row: Row) -> set[str]:
    return {*re.findall(r"\w+", row.label.casefold()), row.question.key.casefold()}
