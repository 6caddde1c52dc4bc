from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("chat", "0003_charges"),
    ]

    operations = [
        migrations.AddField(
            model_name="capalert",
            name="mail_problems",
            field=models.JSONField(default=dict),
        ),
    ]
