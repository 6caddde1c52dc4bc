"""Picks what a respondent says next, and remembers what they have said."""

from collections import Counter
from random import Random

from chat.interview.answers.rows import Row
from chat.interview.evaluation.script import Enter, Respondent, Say, Skip, Slip, Tap, Truth
from chat.interview.evaluation.truths import acceptable_values

_PATIENCE = 3  # How often the plainest line is said before giving up.


class Speaker:
    def __init__(self, respondent: Respondent) -> None:
        self.respondent = respondent
        self.asked_twice = 0
        self.follow_ups: dict[str, Say | Skip] = {}  # The reply to each, by its path.
        self._asked: Counter[str] = Counter()
        self._given: set[str] = set()
        self._slips: dict[str, Slip] = {}  # Those that are still to be corrected.
        self._at_review = list(respondent.at_review)

    def belief_about(self, path: str) -> Truth | None:
        """Returns what they would now call the right answer, if they have one."""
        if path in self._slips:
            return self._slips[path].wrong
        return fact.truth if (fact := self.respondent.facts.get(path)) else None

    def reply_to(self, row: Row) -> Say | Tap | Skip | Enter:
        # Asked the same thing again, they just give the right answer.
        self._slips.pop(row.path, None)
        for path, slip in self._slips.items():
            if not slip.waits_for_review:
                return Say(self._correct(path))
        times = self._asked[row.path]
        self._asked[row.path] += 1
        if row.follows:
            return self._follow_up(row.path, times)
        if row.path not in self.respondent.facts:
            return self._improvise(row, times)
        return self._next_line(row.path, times)

    def at_review(self) -> str:
        """Returns the next thing to say before confirming, or "" when there is none."""
        if self._slips:
            return self._correct(next(iter(self._slips)))
        return self._at_review.pop(0) if self._at_review else ""

    def _next_line(self, path: str, times: int) -> Say | Tap | Skip | Enter:
        lines = self.respondent.facts[path].lines
        self.asked_twice += path in self._given
        if times >= len(lines) - 1 + _PATIENCE:
            return Say(self.respondent.gives_up)
        line = lines[min(times, len(lines) - 1)]
        if not isinstance(line, Say) or line.answers:
            self._given |= {path, *(line.also if isinstance(line, Say) else ())}
        if isinstance(line, Slip):
            self._slips[path] = line
            return line.line
        return line

    def _correct(self, path: str) -> str:
        return self._slips.pop(path).correction

    def _follow_up(self, path: str, times: int) -> Say | Skip:
        replies = self.respondent.follow_ups
        reply = self.follow_ups.setdefault(path, replies[len(self.follow_ups) % len(replies)])
        self.asked_twice += times > 0
        return Skip() if times else reply

    def _improvise(self, row: Row, times: int) -> Say | Skip | Enter:
        """Gets past a question that is not on their true path, to which a wrong answer has led."""
        if row.entry:
            return Enter(False)
        if not row.question.required:
            return Skip()
        found = next(acceptable_values(row, Random(row.path)), None) if times < _PATIENCE else None
        return Enter(found.value) if found else Say(self.respondent.gives_up)
