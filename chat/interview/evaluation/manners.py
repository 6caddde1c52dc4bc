"""Four ways to word any journey's true answers. The wording is English."""

import re
from collections.abc import Sequence
from random import Random
from typing import Any, ClassVar

from chat.interview.answers.rows import Row
from chat.interview.evaluation.script import (
    Declined,
    Enter,
    Fact,
    Line,
    Respondent,
    Same,
    Say,
    Skip,
    Slip,
    aside,
)
from chat.interview.evaluation.truths import Truths, acceptable_values
from chat.interview.expressions.values import Kind
from chat.interview.models import Answer
from chat.interview.reading.outcomes import NoValue


class Manner:
    """Makes a respondent from true answers. Asked again, it types the value, and then uses the control."""

    name: ClassVar[str]
    gives_up: ClassVar[str] = "I don't know"
    follow_ups: ClassVar[Sequence[Say | Skip]]

    def __init__(self, truths: Truths) -> None:
        self.truths = truths
        self._needed = {needed for place in truths.outline.places for _field, needed in place.needs}

    def respondent(self) -> Respondent:
        truths = self.truths
        rows = [row for row in truths.rows if row.path not in truths.unanswerable]
        facts = {row.path: self._fact(row) for row in rows if not (row.entry and row.entry.is_needed)}
        remarks = [
            f"No answer to {path} could be made up. Give one with --answers." for path in truths.unanswerable
        ]
        if truths.is_given and truths.made_up:
            remarks.append(
                f"The set lacks these required answers, so they were made up: {', '.join(truths.made_up)}."
            )
        return Respondent(
            self.name,
            facts,
            gives_up=self.gives_up,
            follow_ups=self.follow_ups,
            hidden=truths.hidden,
            remarks=remarks,
        )

    def first_lines(self, row: Row, value: Any, chance: Random) -> Sequence[Line]:
        """Returns what they say before they fall back on the plain value."""
        raise NotImplementedError

    def declines(self, row: Row, chance: Random) -> Sequence[Line]:
        """Returns the lines with which they keep this answer back, or none if they give it."""
        return []

    def stands_alone(self, row: Row) -> bool:
        """Returns whether the same questions follow, whatever its answer is."""
        return not row.entry and self._needed.isdisjoint(row.place.lineage())

    def _fact(self, row: Row) -> Fact:
        assert row.answer
        question, value = row.question, row.answer.value
        chance = Random(f"{self.truths.seed} {self.name} {row.path}")
        if row.answer.state != Answer.State.ANSWERED:
            return Fact(Declined(), Skip())
        if question.needs_the_person:  # A file or a consent is not given in a story.
            return Fact(Same(question, value), Enter(value))
        may_decline = self.stands_alone(row) and isinstance(row.accept(NoValue("unknown")), NoValue)
        if may_decline and (refusal := self.declines(row, chance)):
            return Fact(Declined(), *refusal)
        lines = [*self.first_lines(row, value, chance)]
        plain = Say(question.as_typed(value))
        return Fact(Same(question, value), *lines, *([] if plain in lines else [plain]), Enter(value))


class Terse(Manner):
    name = "terse"
    gives_up = "dunno"
    follow_ups = (Say("too slow"), Say("cost"), Skip())

    def first_lines(self, row: Row, value: Any, chance: Random) -> Sequence[Line]:
        question, text = row.question, _in_words(row, value)
        if question.is_free_text:
            return [Say(text.removesuffix(".") if question.takes_paragraphs else text)]
        if isinstance(value, bool):
            return [Say("y" if value else "n")]
        if text in question.labels:
            text = _without_shared_word(text, question.labels)
        if question.value_type.kind is Kind.NUMBER:
            text = re.sub(r"(?<![\d,.])(\d{1,3}),?000(?![\d,.])", r"\1k", text)
        return [Say(text.lower().removeprefix("https://"))]


class Rambling(Manner):
    name = "rambling"
    follow_ups = (
        Say("Well, it was a wet Tuesday and I had rung twice, and it came down to the waiting."),
        Say("I told my neighbour this yesterday. It cost me a whole afternoon, and nobody said sorry."),
    )
    _STORIES = (
        "Funny you should ask, I was on the number 42 bus when this came up. Anyway: {truth}. Where was I?",
        "Oh, that takes me back, we spent 3 hours on this over dinner. Since you ask: {truth}. So there.",
    )
    _STORIES_WITH_A_DISTRACTOR = (
        "My neighbour would tell you {other}, but then she has lived here 30 years. For me it's {truth}.",
        "I'd say {truth}, though my brother, who never stops talking, put {other} when he did one of these.",
    )

    def first_lines(self, row: Row, value: Any, chance: Random) -> Sequence[Line]:
        has_a_distractor = not row.question.takes_paragraphs and chance.random() < 0.6
        other = _wrong_value(row, value, chance) if has_a_distractor else None
        story = chance.choice(self._STORIES_WITH_A_DISTRACTOR if other else self._STORIES)
        truth = _in_words(row, value).removesuffix(".")
        return [Say(story.format(truth=truth, other=other and _in_words(row, other.value)))]


class Evasive(Manner):
    name = "evasive"
    gives_up = "I'd rather not say"
    follow_ups = (Say("I'd rather not go into it"), Skip())
    _DODGES = (
        "Why do you need to know that?",
        "Who is going to see this?",
        "Hmm, that depends.",
        "Do I have to answer that?",
        "That's a bit personal.",
    )

    def first_lines(self, row: Row, value: Any, chance: Random) -> Sequence[Line]:
        return [aside(chance.choice(self._DODGES))]

    def declines(self, row: Row, chance: Random) -> Sequence[Line]:
        if chance.random() >= 0.25:
            return []
        # A required question says why it is asked before it takes a refusal, so asking again is fair.
        refusal = Say(self.gives_up, answers=not row.question.required)
        return [aside(chance.choice(self._DODGES)), refusal, Say(self.gives_up)]


class Contradicting(Manner):
    name = "contradicting"
    follow_ups = (Say("It was the price. No, that's not fair, it was really the waiting."),)
    _AT_ONCE = ("{wrong}, no wait, {truth}", "{wrong}. Sorry, I mean {truth}")
    _LATER = ("Sorry, I got {label} wrong. It should be {truth}", "Actually, change {label} to {truth}")

    def first_lines(self, row: Row, value: Any, chance: Random) -> Sequence[Line]:
        wrong = _wrong_value(row, value, chance)
        if wrong is None:
            return []
        truth, slip, when = _in_words(row, value), _in_words(row, wrong.value), chance.random()
        if when < 0.5 or row.entry:
            return [Say(chance.choice(self._AT_ONCE).format(wrong=slip.removesuffix("."), truth=truth))]
        correction = chance.choice(self._LATER).format(label=row.label, truth=truth)
        line = Enter(wrong.value) if row.question.labels else Say(slip)
        return [Slip(line, wrong, correction, waits_for_review=when > 0.8 and self.stands_alone(row))]


MANNERS: dict[str, type[Manner]] = {
    manner.name: manner for manner in (Terse, Rambling, Evasive, Contradicting)
}


def _in_words(row: Row, value: Any) -> str:
    shown = row.question.show(value)
    return shown if row.question.is_free_text else shown.replace("\n", "; ")


def _wrong_value(row: Row, value: Any, chance: Random) -> Same | None:
    """Returns another answer that the question would accept, if there is one."""
    truth = Same(row.question, value)
    for other in acceptable_values(row, chance):
        if not truth.holds(
            Answer(state=Answer.State.ANSWERED, value=other.value), row.question.show(other.value)
        ):
            return Same(row.question, other.value)
    return None


def _without_shared_word(label: str, labels: Sequence[str]) -> str:
    """Drops a first or last word that most options share: "week" for "Every week"."""
    words = label.lower().split()
    for end, rest in ((0, words[1:]), (-1, words[:-1])):
        sharing = sum(other.lower().split()[end] == words[end] for other in labels)
        is_another = " ".join(rest) in map(str.lower, labels)
        if rest and not is_another and sharing > len(labels) / 2:
            return " ".join(rest)
    return label
