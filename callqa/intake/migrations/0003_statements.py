import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('calls', '0006_source_revision'),
        ('pipeline', '0002_call_states'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.RenameModel('AgentAlias', 'AgentLabel'),
        migrations.AddField(
            model_name='agentlabel',
            name='chosen_by',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL),
        ),
        migrations.AddField(
            model_name='agentlabel',
            name='since',
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name='agentlabel',
            name='until',
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name='callrecord',
            name='linked_key',
            field=models.CharField(blank=True, db_index=True, max_length=32),
        ),
        migrations.AddField(
            model_name='callrecord',
            name='phone_keys',
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name='callrecord',
            name='time_basis',
            field=models.PositiveSmallIntegerField(choices=[(1, 'Chosen'), (2, 'Exact'), (3, 'Source Zone'), (4, 'Assumed Zone'), (5, 'Day')], default=4),
        ),
        migrations.AddField(
            model_name='callrecord',
            name='utc_offset',
            field=models.SmallIntegerField(default=0),
        ),
        migrations.AddField(
            model_name='importedfile',
            name='doubts',
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name='importedfile',
            name='source_revision',
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AlterField(
            model_name='agentlabel',
            name='agent',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='agent_labels', to=settings.AUTH_USER_MODEL),
        ),
        migrations.AlterField(
            model_name='agentlabel',
            name='label',
            field=models.CharField(max_length=100),
        ),
        migrations.AlterField(
            model_name='callrecord',
            name='phone_key',
            field=models.CharField(blank=True, db_index=True, max_length=32),
        ),
        migrations.CreateModel(
            name='Statement',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('origin', models.PositiveSmallIntegerField(choices=[(1, 'Sender'), (2, 'Uploaded Record'), (3, 'Record'), (4, 'Stored'), (5, 'Content'), (6, 'Name')])),
                ('digest', models.CharField(max_length=32)),
                ('labels', models.JSONField(default=list)),
                ('external_id', models.CharField(blank=True, max_length=255)),
                ('id_is_name', models.BooleanField(default=False)),
                ('started_at', models.DateTimeField(null=True)),
                ('time_basis', models.PositiveSmallIntegerField(choices=[(1, 'Chosen'), (2, 'Exact'), (3, 'Source Zone'), (4, 'Assumed Zone'), (5, 'Day')], default=2)),
                ('direction', models.CharField(blank=True, choices=[('inbound', 'Inbound'), ('outbound', 'Outbound'), ('internal', 'Internal')], max_length=10)),
                ('site', models.CharField(blank=True, max_length=100)),
                ('fields', models.JSONField(default=dict)),
                ('keys', models.JSONField(default=list)),
                ('phone_keys', models.JSONField(default=list)),
                ('knows_phone', models.BooleanField(default=False)),
                ('phone_key', models.CharField(blank=True, db_index=True, max_length=32)),
                ('call', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='statements', to='calls.call')),
                ('source', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='calls.source')),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('call', 'digest'), name='each_statement_once')],
            },
        ),
    ]
