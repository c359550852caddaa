from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("pipeline", "0005_surveys_and_callers")]

    operations = [
        migrations.AddField(
            model_name="import",
            name="id_column",
            field=models.CharField(blank=True, max_length=200),
        ),
    ]
