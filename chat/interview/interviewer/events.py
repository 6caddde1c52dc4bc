"""The things that can happen to an interview."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from chat.interview.interviewer.state import Change


class Sent(NamedTuple):
    """A message from the person."""

    text: str
    crossed: bool = False  # Sent before the latest reply was finished, so not an answer to it.
    files: Sequence[Mapping[str, Any]] = ()  # Each as a file question would store it.
    is_private: bool = False


@dataclass(frozen=True)
class TurnBegan:
    """The event that begins the interviewer's turn, with any messages that were sent."""

    sent: Sequence[Sent] = ()
    has_model: bool = False
    model_has_finished: bool = False  # It would have ended the run, and something is still to be done.


@dataclass(frozen=True)
class CardAnswered:
    """A card was submitted: with answers, with words that still have to be read, or with neither."""

    path: str = ""
    changes: Sequence[Change] = ()
    words: str = ""
    has_words: bool = False  # Whether the person wrote anything, which a model should then respond to.


@dataclass(frozen=True)
class OfferAnswered:
    """A button of the offer was tapped. None is "Something else"."""

    button: int | None


@dataclass(frozen=True)
class Edited:
    """An answer was changed outside the talk: by Edit, Skip or Remove, or by staff."""

    change: Change


@dataclass(frozen=True)
class Undone:
    """Undo was pressed. The change puts back what was there before."""

    change: Change


@dataclass(frozen=True)
class Confirmed:
    pass


@dataclass(frozen=True)
class LanguageChanged:
    pass


@dataclass(frozen=True)
class Shown:
    """A question's card was drawn, after any notices. With no path, it is some other card."""

    path: str
    notices: Sequence[str] = ()
    suggested: Sequence[str] = ()
    words: str = ""  # The model's own, for a follow-up.


@dataclass(frozen=True)
class Spotted:
    """The model saw what an alert watches for."""

    alert: str
    said: str = ""


class Quote(NamedTuple):
    """Words that the person really wrote."""

    words: str
    source: str
    before: str  # The rest of what they sent with them.
    after: str

    @property
    def message(self) -> str:
        return self.before + self.words + self.after


class Record(NamedTuple):
    """An answer that the model wants stored."""

    path: str
    quote: Quote | None  # None if they never said what it cites.
    value: Any = None
    state: Literal["answered", "skipped", "unknown"] = "answered"


@dataclass(frozen=True)
class Recorded:
    """The model called `recordAnswers`."""

    records: Sequence[Record]
    asks: str = ""
    say: str = ""


@dataclass(frozen=True)
class Replied:
    """A step was taken, by the model or by the server."""

    by_model: bool = False
    is_over: bool = True  # Whether it left the person to speak.
    asked: Collection[str] = field(default_factory=tuple)
    asked_in_prose: str = ""
    has_records: bool = False
    is_clarifying: bool = False  # It asked about their words, so those are still its to deal with.
    is_dealt_with: bool = False  # It refused, or proposed answers from a file.


Event = (
    TurnBegan
    | CardAnswered
    | OfferAnswered
    | Edited
    | Undone
    | Confirmed
    | LanguageChanged
    | Shown
    | Spotted
    | Recorded
    | Replied
)
