from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("calls", "0004_states")]

    operations = [
        migrations.AddField(
            model_name="call", name="is_bot", field=models.BooleanField(default=False)
        ),
        migrations.AddIndex(
            model_name="call",
            index=models.Index(
                condition=models.Q(("state", "assessing")),
                fields=["team"],
                name="calls_being_assessed",
            ),
        ),
    ]
