"""The journey file: its shape. Each question type adds its own keys, and `validation` checks the whole."""

from functools import cached_property
from typing import Annotated, Literal

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from pydantic import AfterValidator, BeforeValidator, Field

from chat.conversations import is_a_time_zone
from chat.interview.definitions.fhir_origin import FhirOrigin
from chat.interview.definitions.origins import Origins
from chat.interview.definitions.outline import Outline
from chat.interview.definitions.reports import ReportSpec
from chat.interview.languages import as_code
from chat.interview.question_types.base.fields import AnyCase, Caption, Key, Line, Prose, Strict
from chat.interview.question_types.base.registry import AnyItem

MAX_HIDDEN_VALUES = 50
MAX_LANGUAGES = 30
MAX_BACKGROUND_LENGTH = 20_000


def _is_known(time_zone: str) -> str:
    if time_zone and not is_a_time_zone(time_zone):
        raise ValueError(_("Write a time zone’s name, such as America/Chicago."))
    return time_zone


def _is_a_code(text: str) -> str:
    if text and not as_code(text):
        raise ValueError(_("Write a language’s code, such as es or pt-br."))
    return as_code(text)


Language = Annotated[str, AfterValidator(_is_a_code)]


class JourneySpec(Strict):
    format: Annotated[
        Literal[1, 2], BeforeValidator(lambda value: {"1": 1, "2": 2}.get(str(value), value))
    ] = 1
    slug: Annotated[str, Field(pattern=r"^[a-z0-9_-]{1,50}$"), AnyCase]
    language: Language = ""  # That of its own words. With none, it is the site's.
    languages: list[Language] = []  # The others.
    title: Line = Field(min_length=1, max_length=200)
    description: Prose = ""
    greeting: Prose = ""
    name: Line = Field("", max_length=100)
    tone: Prose = ""
    background: Prose = Field("", max_length=MAX_BACKGROUND_LENGTH)
    consent: Prose = ""
    accent: Annotated[str, Field(pattern=r"^(#[0-9a-f]{6})?$"), AnyCase] = ""
    pace: Annotated[Literal["model", "quick"], AnyCase] = "model"
    model: Line = Field("", max_length=200)
    resume: bool = True
    files: bool = False
    time_zone: Annotated[Line, AfterValidator(_is_known)] = ""  # For a browser that does not give its own.
    hidden: list[Key] = Field([], max_length=MAX_HIDDEN_VALUES)
    embed: Origins = []
    report: ReportSpec | None = None
    questions: list[AnyItem] = Field(min_length=1)
    fhir: FhirOrigin | None = None
    translations: dict[str, dict[str, str]] = Field({}, exclude=True)  # No key of the file. `check` fills it.

    captions = {
        "format": None,
        "language": None,
        "languages": None,
        "translations": None,
        "fhir": None,
        "embed": None,  # It is edited in Share.
        "slug": None,
        "questions": None,
        "title": Caption(gettext_lazy("Title")),
        "description": Caption(gettext_lazy("Description"), gettext_lazy("Shown on the start page.")),
        "name": Caption(gettext_lazy("Your name or business")),
        "greeting": Caption(gettext_lazy("Greeting"), gettext_lazy("Said before the first question.")),
        "consent": Caption(
            gettext_lazy("Consent"), gettext_lazy("Words that a person must tick before they start.")
        ),
        "background": Caption(
            gettext_lazy("Background notes"),
            gettext_lazy(
                "Opening hours, fees, parking. The AI answers people’s questions from these, so put nothing "
                "secret here."
            ),
        ),
        "accent": Caption(gettext_lazy("Colour"), gettext_lazy("A colour like #1b6b5c."), is_rare=True),
        "tone": Caption(gettext_lazy("How the AI should speak"), is_rare=True),
        "pace": Caption(
            gettext_lazy("Pace"),
            is_rare=True,
            choices={
                "model": gettext_lazy("The AI replies to every answer"),
                "quick": gettext_lazy("A tap goes straight to the next question"),
            },
        ),
        "resume": Caption(
            gettext_lazy("Offer a browser its last interview"),
            gettext_lazy("Turn this off for a shared tablet."),
            is_rare=True,
        ),
        "files": Caption(gettext_lazy("Let people attach files to their messages"), is_rare=True),
        "time_zone": Caption(
            gettext_lazy("Time zone"),
            gettext_lazy("For a browser that does not give its own, such as Europe/Oslo."),
            is_rare=True,
        ),
        "hidden": Caption(
            gettext_lazy("Values to take from the link"),
            gettext_lazy("One name on each line, such as patient_id."),
            is_rare=True,
        ),
        "model": Caption(
            gettext_lazy("Model"), gettext_lazy("Leave this empty for the site’s own."), is_rare=True
        ),
        "report": Caption(gettext_lazy("Have the AI write each person a report"), is_rare=True),
    }

    @property
    def pipes_answers(self) -> bool:
        """Whether braces in its words pipe answers in. In format 1 they are just braces."""
        return self.format > 1

    @cached_property
    def outline(self) -> Outline:
        return Outline(self.questions, self.hidden, pipes_answers=self.pipes_answers)
