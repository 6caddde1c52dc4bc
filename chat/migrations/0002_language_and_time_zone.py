"""Gives a conversation a language and a time zone."""

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("chat", "0001_initial")]

    operations = [
        migrations.AddField("conversation", "language", models.CharField(blank=True, max_length=35)),
        migrations.AddField("conversation", "time_zone", models.CharField(blank=True, max_length=64)),
    ]
