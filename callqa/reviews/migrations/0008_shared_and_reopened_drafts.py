from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("reviews", "0007_announced")]

    operations = [
        migrations.AddField("review", "is_shared", models.BooleanField(default=False)),
        migrations.AddField(
            "review",
            "reopened",
            models.ForeignKey(
                null=True, on_delete=models.SET_NULL, related_name="+", to="reviews.review"
            ),
        ),
    ]
