from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("trained", "0004_ranker_signals_by_key"),
    ]

    operations = [
        migrations.AlterField(
            model_name="modelversion",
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
        migrations.AlterField(
            model_name="withdrawals",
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
                primary_key=True,
                serialize=False,
            ),
        ),
    ]
