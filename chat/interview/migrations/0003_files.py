from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("interview", "0002_version_report_devicelink_report"),
    ]

    operations = [
        migrations.AddField(
            model_name="version",
            name="files",
            field=models.BooleanField(db_default=False, default=False),
        ),
    ]
