from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("calls", "0005_bots")]

    operations = [
        migrations.AddField(
            model_name="source",
            name="revision",
            field=models.PositiveIntegerField(default=0, editable=False),
        ),
    ]
