from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("learning", "0002_reader"),
    ]

    operations = [
        migrations.AlterField(
            model_name="run",
            name="kind",
            field=models.CharField(
                choices=[
                    ("sentences", "Sentence models"),
                    ("ranker", "Ranker"),
                    ("reader", "Reader's heads"),
                    ("mood", "Mood model"),
                    ("judge", "Judge"),
                    ("speech", "Speech model"),
                    ("bot_warning", "Early warning for bots"),
                    ("agent_warning", "Early warning for agents"),
                ],
                max_length=20,
            ),
        ),
    ]
