"""Keeps a version's questions as its file has them, and makes room for paths and hidden values."""

from itertools import groupby
from typing import Any

import django.db.models.deletion
from django.db import migrations, models

FIELDS = [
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
]


def gather_questions(apps: Any, schema_editor: Any) -> None:
    questions = apps.get_model("interview", "Question").objects.order_by("version", "position")
    for version, rows in groupby(questions.iterator(), lambda question: question.version_id):
        items = [{name: getattr(row, name) for name in FIELDS} for row in rows]
        apps.get_model("interview", "QuestionList").objects.create(version_id=version, items=items)


class Migration(migrations.Migration):
    dependencies = [("interview", "0001_initial")]

    operations = [
        migrations.CreateModel(
            name="QuestionList",
            fields=[
                (
                    "version",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="interview.version",
                    ),
                ),
                ("items", models.JSONField()),
            ],
        ),
        migrations.CreateModel(
            name="Picture",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("digest", models.CharField(max_length=32)),
                ("media_type", models.CharField(max_length=16)),
                ("data", models.BinaryField()),
                (
                    "journey",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="interview.journey"
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("digest", "journey"), name="one_picture_per_digest")
                ]
            },
        ),
        migrations.AddField("version", "format", models.PositiveSmallIntegerField(default=1)),
        migrations.AddField("version", "hidden", models.JSONField(blank=True, default=list)),
        migrations.AddField("interview", "hidden", models.JSONField(default=dict)),
        migrations.AlterField("answer", "key", models.CharField(max_length=500)),
        migrations.RunPython(gather_questions),
        migrations.DeleteModel("Question"),
    ]
