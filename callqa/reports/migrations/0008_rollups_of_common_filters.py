from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("reports", "0007_savedfilter_is_shared"),
    ]

    operations = [
        migrations.RemoveConstraint(
            model_name="rollup",
            name="each_rollup_once",
        ),
        migrations.AddField(
            model_name="rollup",
            name="among",
            field=models.CharField(blank=True, db_default="", default="", max_length=16),
        ),
        migrations.AddConstraint(
            model_name="rollup",
            constraint=models.UniqueConstraint(
                fields=("layout", "among", "start"), name="each_rollup_once"
            ),
        ),
    ]
