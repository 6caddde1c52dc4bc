import django.db.models.deletion
from django.db import migrations, models

# Earlier calls have no entries, so each conversation starts with one that holds their total. An interview's
# account knew its cost, and also counted the calls that left no message, which were mostly input.
CARRY_OVER = """
INSERT INTO chat_charge (
    conversation_id, model, outcome, input_tokens, output_tokens, cache_read_tokens, cache_write_tokens,
    estimated_tokens, web_searches, cost, created_at
)
SELECT conversation_id, coalesce(models, ''), 'carried-over',
    greatest(tokens - coalesce(output + read + written, 0), input), coalesce(output, 0), coalesce(read, 0),
    coalesce(written, 0), 0, 0, CASE WHEN unpriced_tokens = 0 THEN cost END, now()
FROM (
    SELECT conversation_id, string_agg(DISTINCT model, ', ') AS models, sum(input_tokens) AS input,
        sum(output_tokens) AS output, sum(cache_read_tokens) AS read, sum(cache_write_tokens) AS written
    FROM chat_message WHERE input_tokens + output_tokens + cache_read_tokens + cache_write_tokens > 0
    GROUP BY conversation_id
) AS replies
FULL JOIN (SELECT * FROM chat_account WHERE conversation_id IS NOT NULL AND tokens > 0) AS accounts
    USING (conversation_id)
"""


class Migration(migrations.Migration):
    dependencies = [
        ("chat", "0002_language_and_time_zone"),
    ]

    operations = [
        migrations.CreateModel(
            name="Charge",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("model", models.TextField()),
                ("outcome", models.CharField(max_length=16)),
                ("input_tokens", models.BigIntegerField()),
                ("output_tokens", models.BigIntegerField()),
                ("cache_read_tokens", models.BigIntegerField()),
                ("cache_write_tokens", models.BigIntegerField()),
                ("estimated_tokens", models.BigIntegerField()),
                ("web_searches", models.PositiveIntegerField()),
                ("cost", models.DecimalField(decimal_places=8, max_digits=18, null=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "conversation",
                    models.ForeignKey(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="charges",
                        to="chat.conversation",
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="chat.run",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="message",
            name="charge",
            field=models.ForeignKey(
                db_constraint=False,
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to="chat.charge",
            ),
        ),
        migrations.RunSQL(CARRY_OVER, migrations.RunSQL.noop),
    ]
