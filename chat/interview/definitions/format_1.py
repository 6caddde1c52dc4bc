"""What the first file format can say. A journey that needs no more is still written in it."""

from typing import Any

_TYPES = {"text", "number", "money", "url", "email", "date", "yes_no", "choice"}
_KEYS = {
    "key",
    "type",
    "question",
    "label",
    "why",
    "required",
    "options",
    "multi",
    "other",
    "suggest",
    "when",
}
MOST_QUESTIONS = 200


def fits(document: dict[str, Any]) -> bool:
    """Returns whether format 1 can hold a checked journey, which is given without its defaults."""
    questions = document["questions"]
    if (
        document.keys() & {"hidden", "embed", "time_zone", "language", "fhir", "background"}
        or len(questions) > MOST_QUESTIONS
    ):
        return False
    return all(question_fits(question) and len(question.get("options", ())) != 1 for question in questions)


def question_fits(question: dict[str, Any]) -> bool:
    return (
        question.keys() <= _KEYS
        and question.get("type", "text") in _TYPES
        and not isinstance(question.get("when"), str)
        and all(map(option_fits, question.get("options", ())))
    )


def option_fits(option: Any) -> bool:
    return isinstance(option, str) or option.keys() <= {"label", "description"}
