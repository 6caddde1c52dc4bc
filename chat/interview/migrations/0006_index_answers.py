"""Fills in what the inbox searches and sorts by, and copies each journey's history to its log."""

from datetime import date
from itertools import islice
from typing import Any

from django.contrib.auth import get_user_model
from django.db import migrations

from chat.interview.reading.text import searchable


def _number(value: Any, question_type: str) -> float | None:
    """Returns what `answers.indexing` does, for the types of format 1."""
    if question_type == "date":
        return date.fromisoformat(value).toordinal() * 24 * 60
    if question_type == "money":
        low = float(value.get("amount") or value.get("min") or 0)
        return (low + float(value["max"])) / 2 if value.get("max") else low
    return float(value) if question_type == "number" else None


def _words(value: Any) -> str:
    if isinstance(value, dict | list):
        return ", ".join(map(_words, value.values() if isinstance(value, dict) else value))
    return str(value)


def _update(editor: Any, statement: str, rows: Any) -> None:
    with editor.connection.cursor() as cursor:
        while batch := list(islice(rows, 2000)):
            cursor.executemany(statement, batch)


def index(apps: Any, editor: Any) -> None:
    texts = apps.get_model("interview", "Interview").objects.values_list("pk", "search_text").iterator()
    statement = "UPDATE interview_interview SET search_text = %s WHERE conversation_id = %s"
    _update(editor, statement, ((searchable(text), pk) for pk, text in texts))
    for listed in apps.get_model("interview", "QuestionList").objects.iterator():
        types = {item["key"]: item.get("type", "text") for item in listed.items}
        answers = apps.get_model("interview", "Answer").objects.filter(
            interview__version=listed.version_id, state="answered"
        )
        rows = (
            (_number(value, types.get(key, "")), searchable(_words(value)), pk)
            for pk, key, value in answers.values_list("pk", "key", "value").iterator()
        )
        _update(editor, "UPDATE interview_answer SET number = %s, search_text = %s WHERE id = %s", rows)


def copy_history(apps: Any, editor: Any) -> None:
    journeys = {str(pk) for pk in apps.get_model("interview", "Journey").objects.values_list("pk", flat=True)}
    entries = apps.get_model("admin", "LogEntry").objects.filter(
        content_type__app_label="interview", content_type__model="journey", object_id__in=journeys
    )
    activity = apps.get_model("interview", "Activity").objects
    for entry in entries.select_related("user").order_by("pk"):
        what = "Settings." if entry.change_message.startswith("[") else entry.change_message
        made = activity.create(
            journey_id=int(entry.object_id),
            username=getattr(entry.user, get_user_model().USERNAME_FIELD),
            action="erased" if what.startswith("Erased") else "changed",
            what=what,
        )
        activity.filter(pk=made.pk).update(created_at=entry.action_time)


class Migration(migrations.Migration):
    dependencies = [
        ("interview", "0005_workspace"),
        ("admin", "0001_initial"),
        ("contenttypes", "0002_remove_content_type_name"),
    ]

    operations = [
        migrations.RunPython(index, migrations.RunPython.noop),
        migrations.RunPython(copy_history, migrations.RunPython.noop),
    ]
