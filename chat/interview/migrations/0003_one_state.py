"""Gathers the columns that said where an interview stands into one state, and adds time zones."""

from django.conf import settings
from django.db import migrations, models
from django.db.models.fields.json import KT
from django.db.models.functions import Coalesce

# A question that was asked last and has an answer is not open. It would now be taken for one being changed.
GATHER = """
UPDATE interview_interview interview SET
    started_on = (started_at AT TIME ZONE %s)::date,
    state = jsonb_strip_nulls(jsonb_build_object(
        'open', CASE WHEN NOT EXISTS (
            SELECT FROM interview_answer WHERE interview_id = conversation_id AND key = open_key
        ) THEN open_key END,
        'suggested', offered,
        'has_reviewed', status <> 'in_progress',
        'has_confirmed', status = 'completed',
        'turn', turn,
        'unread', (
            SELECT jsonb_agg(message - 'key' || jsonb_build_object('path', message -> 'key'))
            FROM jsonb_array_elements(unrecorded) message
        ),
        'has_words', needs_model,
        'turns_since_answer', misses,
        'explained', explained,
        'model', jsonb_build_object(
            'guided', guided,
            'steps', model_steps,
            'failures', model_failures,
            'rests_until', model_rests_until,
            'noted_revision', noted_revision,
            'noted_place', noted_place
        )
    ))
"""
GATHERED = [
    *("open_key", "turn", "unrecorded", "misses", "explained", "offered", "needs_model", "noted_revision"),
    *("noted_place", "model_steps", "model_failures", "model_rests_until", "guided"),
]


class Migration(migrations.Migration):
    dependencies = [("interview", "0002_question_lists")]

    operations = [
        migrations.AddField("version", "time_zone", models.CharField(blank=True, max_length=64)),
        migrations.AddField("answer", "receipt", models.PositiveIntegerField(blank=True, null=True)),
        migrations.RemoveField("answer", "turn"),
        migrations.AddField("interview", "state", models.JSONField(default=dict)),
        migrations.AddField("interview", "started_on", models.DateField(null=True)),
        migrations.RunSQL([(GATHER, [settings.TIME_ZONE]), "SET CONSTRAINTS ALL IMMEDIATE"]),
        migrations.AlterField("interview", "started_on", models.DateField()),
        migrations.RemoveIndex("interview", "interviews_by_start"),
        *(migrations.RemoveField("interview", name) for name in GATHERED),
        migrations.AddField(
            "interview",
            "open_key",
            models.GeneratedField(
                db_persist=True,
                expression=Coalesce(KT("state__open"), models.Value(""), output_field=models.TextField()),
                output_field=models.TextField(),
            ),
        ),
        migrations.AddIndex(
            "interview",
            models.Index(
                fields=["journey", "started_at", "conversation"],
                include=["status", "open_key", "completed_at"],
                name="interviews_by_start",
            ),
        ),
    ]
