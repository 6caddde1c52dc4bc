from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("interview", "0011_analyses"),
    ]

    operations = [
        migrations.AddField(
            model_name="interview",
            name="stamp",
            field=models.UUIDField(null=True),
        ),
    ]
