import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('calls', '0001_initial'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='AgentAlias',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('label', models.CharField(max_length=100, unique=True)),
                ('agent', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
        ),
        migrations.CreateModel(
            name='CallRecord',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('fingerprint', models.CharField(max_length=32, unique=True)),
                ('id_key', models.CharField(blank=True, db_index=True, max_length=32)),
                ('file_key', models.CharField(blank=True, db_index=True, max_length=32)),
                ('phone_key', models.CharField(blank=True, max_length=32)),
                ('external_id', models.CharField(blank=True, max_length=255)),
                ('agent_label', models.CharField(blank=True, max_length=100)),
                ('started_at', models.DateTimeField(null=True)),
                ('direction', models.CharField(blank=True, choices=[('inbound', 'Inbound'), ('outbound', 'Outbound'), ('internal', 'Internal')], max_length=10)),
                ('site', models.CharField(blank=True, max_length=100)),
                ('fields', models.JSONField(default=dict)),
                ('received_at', models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
                ('source', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='calls.source')),
            ],
        ),
        migrations.CreateModel(
            name='Import',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('title', models.CharField(max_length=255)),
                ('started_at', models.DateTimeField(auto_now_add=True)),
                ('is_unfinished', models.BooleanField(default=False)),
                ('table_kind', models.CharField(blank=True, choices=[('records', 'Call records'), ('utterances', 'Utterances or chat messages'), ('scores', 'Past scores'), ('people', 'People and teams')], max_length=10)),
                ('date_order', models.CharField(blank=True, choices=[('', 'Tell from the file, and never guess'), ('dmy', 'Day first: 31/01/2027'), ('mdy', 'Month first: 01/31/2027'), ('ymd', 'Year first: 27/01/31')], max_length=3)),
                ('source', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='imports', to='calls.source')),
                ('started_by', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'ordering': ['-pk'],
            },
        ),
        migrations.CreateModel(
            name='ImportedFile',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=255)),
                ('is_recording', models.BooleanField(default=False)),
                ('outcome', models.CharField(choices=[('imported', 'Imported'), ('duplicate', 'Duplicate'), ('waiting', 'Waiting'), ('failed', 'Failed')], max_length=10)),
                ('reason', models.TextField(blank=True)),
                ('problems', models.JSONField(default=list)),
                ('path_key', models.CharField(blank=True, db_index=True, max_length=32)),
                ('stamp', models.CharField(blank=True, max_length=100)),
                ('batch', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='files', to='pipeline.import')),
                ('call', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='calls.call')),
            ],
            options={
                'ordering': ['pk'],
            },
        ),
        migrations.AddIndex(
            model_name='import',
            index=models.Index(condition=models.Q(('is_unfinished', True)), fields=['source'], name='open_imports'),
        ),
        migrations.AddIndex(
            model_name='importedfile',
            index=models.Index(condition=models.Q(('outcome', 'waiting')), fields=['batch'], name='unread_files'),
        ),
    ]
