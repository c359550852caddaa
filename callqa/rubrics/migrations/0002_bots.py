from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("rubrics", "0001_initial")]

    operations = [migrations.AddField("series", "is_for_bots", models.BooleanField(default=False))]
