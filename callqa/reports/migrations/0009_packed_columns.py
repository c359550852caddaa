"""Filtered reports read packed columns in place of rollups of their own. The scheduler packs them."""

from typing import Any

from django.db import migrations, models


def delete_filtered_rollups(apps: Any, editor: Any) -> None:
    rollups = apps.get_model("reports", "Rollup").objects.using(editor.connection.alias)
    rollups.exclude(among="").delete()


class Migration(migrations.Migration):
    dependencies = [("reports", "0008_rollups_of_common_filters")]

    operations = [
        migrations.RunPython(delete_filtered_rollups, migrations.RunPython.noop),
        migrations.RemoveConstraint("rollup", "each_rollup_once"),
        migrations.RemoveField("rollup", "among"),
        migrations.AddConstraint(
            "rollup", models.UniqueConstraint(fields=["layout", "start"], name="each_rollup_once")
        ),
        migrations.CreateModel(
            name="PackedBlock",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("start", models.IntegerField(unique=True)),
                ("calls", models.IntegerField()),
            ],
        ),
        migrations.CreateModel(
            name="PackedColumn",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("layout", models.CharField(max_length=60)),
                ("kind", models.CharField(max_length=4)),
                ("values", models.JSONField()),
                ("packed", models.BinaryField()),
                (
                    "block",
                    models.ForeignKey(
                        "reports.packedblock", on_delete=models.CASCADE, related_name="+"
                    ),
                ),
            ],
        ),
    ]
