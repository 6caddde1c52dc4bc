from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("interview", "0007_languages"),
    ]

    operations = [
        migrations.AddField(
            model_name="questionlist",
            name="fhir",
            field=models.JSONField(blank=True, null=True),
        ),
    ]
