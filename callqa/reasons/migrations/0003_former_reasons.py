from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("reasons", "0002_examples_and_corrections")]

    operations = [
        migrations.CreateModel(
            name="FormerReason",
            fields=[
                ("id", models.BigIntegerField(primary_key=True, serialize=False)),
                ("name_key", models.CharField(max_length=40)),
                (
                    "successor",
                    models.ForeignKey("reasons.reason", on_delete=models.CASCADE, related_name="+"),
                ),
            ],
        ),
    ]
