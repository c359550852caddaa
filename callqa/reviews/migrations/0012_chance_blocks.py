"""The calls' chances move from their queue entries into blocks, and every draft records its own."""

import zlib
from itertools import groupby
from typing import Any

import numpy as np
from django.db import migrations, models

BLOCK_SIZE = 4096


def pack_chances(apps: Any, editor: Any) -> None:
    entries, blocks, reviews = (
        apps.get_model("reviews", name).objects.using(editor.connection.alias)
        for name in ("QueueEntry", "ChanceBlock", "Review")
    )
    rows = entries.exclude(chance=0).order_by("pk").values_list("pk", "chance").iterator(10_000)
    for number, own in groupby(rows, lambda row: row[0] // BLOCK_SIZE):
        chances = np.zeros(BLOCK_SIZE, "<f8")
        for pk, chance in own:
            chances[pk % BLOCK_SIZE] = chance
        blocks.create(number=number, packed=zlib.compress(chances.tobytes()))
    drafts = reviews.filter(state="draft")
    drafts.exclude(chance=None).update(is_dealt=True)
    its_entry = entries.filter(pk=models.OuterRef("call"))
    drafts.filter(chance=None).update(chance=models.Subquery(its_entry.values("chance")))


class Migration(migrations.Migration):
    dependencies = [("reviews", "0011_queue_chances")]

    operations = [
        migrations.CreateModel(
            name="ChanceBlock",
            fields=[
                ("number", models.BigIntegerField(primary_key=True, serialize=False)),
                ("packed", models.BinaryField()),
            ],
        ),
        migrations.AddField("review", "is_dealt", models.BooleanField(default=False)),
        migrations.RunPython(pack_chances),
    ]
