"""The few turns of phrase that guided mode recognises without a model. In doubt, it recognises nothing."""

import re

from chat.interview.answers import storing
from chat.interview.answers.applicable_questions import Sheet
from chat.interview.models import Question
from chat.interview.reading import Value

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


def without_introduction(text: str, question: Question) -> str:
    """Reads "We are called Acme." as "Acme", where a name was asked for."""
    found = _NAMING.fullmatch(text) if _asks_for_a_name(question) else None
    if found is None:
        return text
    name = found["name"] if _ABBREVIATED.search(found["name"]) else found["name"].removesuffix(".")
    return name[1:-1] if re.fullmatch(r'["“][^"“”]+["”]', name) else name


def is_more_than_a_name(text: str, question: Question) -> bool:
    return _asks_for_a_name(question) and len(without_introduction(text, question).split()) > _MAX_NAME_WORDS


def find_correction(text: str, sheet: Sheet, *, is_answer_due: bool) -> tuple[Question, str] | None:
    """Reads "Budget: 8k" and "actually, our budget is 8k" as that question and "8k"."""
    found = _CORRECTION.fullmatch(text)
    if found is None:
        return None
    subject = set(found["subject"].casefold().split())
    named = [row.question for row in sheet.settled if subject and subject <= _words(row.question)]
    if len(named) != 1:
        return None
    # "Our company is a bakery" may well answer the open question, so a correction must announce itself.
    is_announced = found["cue"] or (found["colon"] and subject >= set(str(named[0]).casefold().split()))
    return (named[0], found["value"]) if is_announced or not is_answer_due else None


def split_answers(text: str, question: Question, sheet: Sheet) -> list[tuple[Question, str]]:
    """Reads "Acme, B2B SaaS, 5k a month" as three answers, but only if one is exactly an option."""
    first, *rest = re.split(r"[,;]\s+", text, maxsplit=8)
    others = [other for other in sheet.remaining if other is not question]
    claims = [(_claimant(part, others), part) for part in rest]
    found = {claimant.key: (claimant, part) for claimant, part in claims if claimant}
    if question.multi or len(found) < len(rest) or not any(q.type == "choice" for q, _ in found.values()):
        return [(question, text)]
    return [*found.values(), (question, _INTRODUCTION.sub("", first))]


def _claimant(text: str, questions: list[Question]) -> Question | None:
    bare = text.rstrip(".!").casefold()
    matches = [q for q in questions if q.type == "choice" and bare in map(str.casefold, q.labels)]
    matches = matches or [
        q
        for q in questions
        if q.type in ("money", "url", "email") and isinstance(storing.read(q, text), Value)
    ]
    return matches[0] if len(matches) == 1 else None


def _asks_for_a_name(question: Question) -> bool:
    return question.type == "text" and str(question).casefold().split()[-1:] == ["name"]


def _words(question: Question) -> set[str]:
    return {*re.findall(r"\w+", str(question).casefold()), question.key.casefold()}
