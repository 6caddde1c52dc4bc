"""Reads a question's form, whether a card or Edit posted it."""

from collections.abc import Sequence
from typing import Any

from django import forms

from chat.conversations import clean_text
from chat.interview.answers.rows import Row
from chat.interview.question_types.base.question import FormData, Question
from chat.interview.reading.outcomes import Outcome


def form_data(posted: FormData, files: Sequence[Any] = ()) -> FormData:
    """Returns the fields as text that can be stored, and under "files" the values of the attachments."""
    lists = posted.lists()
    data = FormData({name: [clean_text(str(text)) for text in texts] for name, texts in lists})
    data.setlist("files", list(map(file_value, files)))
    return data


def file_value(file: Any) -> dict[str, Any]:
    """Returns an attachment, or a message's file, as a file question stores it."""
    return {"id": str(file.id), "name": file.name, "media_type": file.media_type, "size": file.size}


def is_set(data: FormData, name: str) -> bool:
    return bool(forms.BooleanField().to_python(data.get(name)))


def read_entered(row: Row, question: Question, data: FormData) -> Outcome:
    """Reads and checks the form. For a question with no options, a program may send words as "other"."""
    if data.get("other") and not question.labels:
        return row.accept(question.read(data.get("other", "")))
    return row.accept(question.read_control(data))
