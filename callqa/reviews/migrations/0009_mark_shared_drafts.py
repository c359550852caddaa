from typing import Any

from django.db import migrations
from django.db.models import Q


def mark_shared_drafts(apps: Any, schema_editor: Any) -> None:
    reviews = apps.get_model("reviews", "Review").objects.using(schema_editor.connection.alias)
    passed_on = Q(is_handed=True) | Q(call__history__action__startswith="took over")
    untouched = reviews.filter(state="draft", answers=None, comments=None, evidence=None)
    reviews.filter(passed_on, state="draft").exclude(pk__in=untouched).update(is_shared=True)


class Migration(migrations.Migration):
    dependencies = [("reviews", "0008_shared_and_reopened_drafts")]

    operations = [migrations.RunPython(mark_shared_drafts, migrations.RunPython.noop)]
