"""The questions that can have themes: those with free text, and those with follow-ups."""

from dataclasses import dataclass, field

from chat.interview.answers.privacy import private_names
from chat.interview.definitions.publishing import spec_of
from chat.interview.models import Journey


@dataclass
class OpenQuestion:
    name: str  # Its place's.
    label: str
    wording: str  # As it was last published, with nothing piped into it.
    answer_names: set[str] = field(default_factory=set)  # Each `Answer.question` that holds its words.
    version_ids: list[int] = field(default_factory=list)  # Those in which it is open, and not private.


def open_questions(journey: Journey) -> dict[str, OpenQuestion]:
    """Returns the free-text questions and those with follow-ups, by name, over all versions.

    One that is private in the published version is left out.
    """
    found: dict[str, OpenQuestion] = {}
    for version in journey.versions.exclude(number=None).order_by("-number"):
        private = private_names(version)
        for place, question in spec_of(version).outline.questions:
            follow_ups = range(1, question.probe.most + 1) if question.probe else ()
            names = [place.name] * question.is_free_text + [f"{place.name}~{n}" for n in follow_ups]
            if names and place.name not in private:
                one = found.setdefault(place.name, OpenQuestion(place.name, str(question), question.question))
                one.answer_names.update(names)
                one.version_ids.append(version.pk)
    return found
