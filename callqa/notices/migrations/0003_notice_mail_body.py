from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('notices', '0002_alerts'),
    ]

    operations = [
        migrations.AddField(
            model_name='notice',
            name='mail_body',
            field=models.TextField(blank=True, db_default=''),
        ),
    ]
