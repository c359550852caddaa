from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('reports', '0006_rollups'),
    ]

    operations = [
        migrations.AddField(
            model_name='savedfilter',
            name='is_shared',
            field=models.BooleanField(db_default=False, default=False),
        ),
    ]
