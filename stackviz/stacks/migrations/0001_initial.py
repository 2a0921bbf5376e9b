import django.db.models.deletion
import stackviz.stacks.models
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
    ]

    operations = [
        migrations.CreateModel(
            name='Repository',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=200)),
                ('key', models.CharField(max_length=200, unique=True)),
                ('github_id', models.BigIntegerField(null=True, unique=True)),
                ('followed', models.BooleanField(default=False)),
                ('demo', models.BooleanField(default=False)),
                ('private', models.BooleanField(default=True)),
                ('private_imports', models.BooleanField(default=False)),
                ('default_branch', models.CharField(default='', max_length=255)),
                ('merge_bot', models.BooleanField(null=True)),
                ('merge_rules', models.TextField(default='')),
                ('approver_teams', models.JSONField(default=dict)),
                ('incidents_json', models.TextField(default='')),
                ('version', models.BigIntegerField(default=0)),
                ('removal_version', models.BigIntegerField(default=0)),
                ('synced_at', models.DateTimeField(null=True)),
                ('sync_error', models.TextField(default='')),
                ('sync_progress', models.TextField(default='')),
            ],
        ),
        migrations.CreateModel(
            name='Stack',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('open', models.BooleanField(default=False)),
                ('verdict', models.CharField(max_length=10)),
                ('size', models.IntegerField(default=0)),
                ('activity_at', models.DateTimeField()),
                ('waits_on', models.CharField(default='', max_length=10)),
                ('since', models.DateTimeField()),
                ('look_again_at', models.DateTimeField(null=True)),
                ('version', models.BigIntegerField(default=0)),
                ('answer_json', models.TextField(default='')),
                ('repository', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='stacks', to='stacks.repository')),
            ],
        ),
        migrations.CreateModel(
            name='PullRequest',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('number', models.IntegerField()),
                ('position', models.IntegerField(default=0)),
                ('parent', models.IntegerField(null=True)),
                ('state', models.CharField(default='unknown', max_length=10)),
                ('head_ref', models.CharField(default='', max_length=255)),
                ('base_ref', models.CharField(default='', max_length=255)),
                ('head_sha', models.CharField(default='', max_length=64)),
                ('ci_detail_until', models.DateTimeField(null=True)),
                ('memory_json', models.TextField(default='')),
                ('answer_json', models.TextField(default='')),
                ('facts_json', models.TextField(default='')),
                ('snapshot_json', models.TextField(default='')),
                ('repository', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='pulls', to='stacks.repository')),
                ('stack', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='pulls', to='stacks.stack')),
            ],
        ),
        migrations.CreateModel(
            name='CauseHit',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('key', models.CharField(max_length=40)),
                ('text', models.TextField()),
                ('pull', models.IntegerField()),
                ('author', models.CharField(default='', max_length=100)),
                ('jobs', models.IntegerField()),
                ('blocking', models.BooleanField()),
                ('infra', models.BooleanField()),
                ('generic', models.BooleanField()),
                ('repository', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, to='stacks.repository')),
                ('stack', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='cause_hits', to='stacks.stack')),
            ],
        ),
        migrations.CreateModel(
            name='StackRedirect',
            fields=[
                ('id', models.BigIntegerField(primary_key=True, serialize=False)),
                ('stack', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='redirects', to='stacks.stack')),
            ],
        ),
        migrations.CreateModel(
            name='StackTerm',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('open', models.BooleanField()),
                ('term', stackviz.stacks.models.BytewiseCharField(max_length=120)),
                ('repository', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, to='stacks.repository')),
                ('stack', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='terms', to='stacks.stack')),
            ],
        ),
        migrations.CreateModel(
            name='TrunkCommit',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('oid', models.CharField(max_length=64)),
                ('committed_at', models.DateTimeField()),
                ('committer', models.CharField(default='', max_length=100)),
                ('subject', models.CharField(max_length=300)),
                ('differential_revision', models.CharField(default='', max_length=20)),
                ('message', models.TextField()),
                ('repository', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, to='stacks.repository')),
            ],
        ),
        migrations.CreateModel(
            name='TrunkEffect',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('number', models.IntegerField()),
                ('event_json', models.TextField()),
                ('commit', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='effects', to='stacks.trunkcommit')),
                ('repository', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, to='stacks.repository')),
            ],
        ),
        migrations.CreateModel(
            name='Mention',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('source', models.IntegerField()),
                ('target', models.IntegerField()),
                ('repository', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, to='stacks.repository')),
            ],
            options={
                'indexes': [models.Index(fields=['repository', 'source', 'target'], name='stacks_ment_reposit_f9c67d_idx'), models.Index(fields=['repository', 'target', 'source'], name='stacks_ment_reposit_94d74c_idx')],
            },
        ),
        migrations.CreateModel(
            name='Landing',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('kind', models.CharField(max_length=10)),
                ('at', models.DateTimeField()),
                ('author', models.CharField(default='', max_length=100)),
                ('revert_class', models.CharField(default='', max_length=40)),
                ('seconds_open', models.BigIntegerField(null=True)),
                ('title', models.TextField(default='')),
                ('event_json', models.TextField()),
                ('pull', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='landings', to='stacks.pullrequest')),
                ('repository', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, to='stacks.repository')),
            ],
            options={
                'indexes': [models.Index(fields=['repository', '-at'], name='stacks_land_reposit_740e30_idx'), models.Index(fields=['repository', 'author', '-at'], name='stacks_land_reposit_86a27a_idx')],
            },
        ),
        migrations.CreateModel(
            name='RepositoryAlias',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('key', models.CharField(db_index=True, max_length=200)),
                ('same', models.BooleanField(null=True)),
                ('repository', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='aliases', to='stacks.repository')),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('repository', 'key'), name='one_alias')],
            },
        ),
        migrations.AddIndex(
            model_name='stack',
            index=models.Index(fields=['repository', 'verdict', '-activity_at'], name='stacks_stac_reposit_4030d2_idx'),
        ),
        migrations.AddIndex(
            model_name='stack',
            index=models.Index(fields=['repository', 'verdict', 'since'], name='stacks_stac_reposit_351762_idx'),
        ),
        migrations.AddIndex(
            model_name='stack',
            index=models.Index(fields=['repository', 'open', '-activity_at'], name='stacks_stac_reposit_f15e4d_idx'),
        ),
        migrations.AddIndex(
            model_name='stack',
            index=models.Index(fields=['repository', '-activity_at'], name='stacks_stac_reposit_b9f13a_idx'),
        ),
        migrations.AddIndex(
            model_name='stack',
            index=models.Index(fields=['repository', 'version'], name='stacks_stac_reposit_8f569c_idx'),
        ),
        migrations.AddIndex(
            model_name='stack',
            index=models.Index(condition=models.Q(('look_again_at__isnull', False)), fields=['look_again_at'], name='stack_due'),
        ),
        migrations.AddIndex(
            model_name='pullrequest',
            index=models.Index(fields=['repository', 'state'], name='stacks_pull_reposit_d910b5_idx'),
        ),
        migrations.AddIndex(
            model_name='pullrequest',
            index=models.Index(fields=['repository', 'head_ref'], name='stacks_pull_reposit_3cea53_idx'),
        ),
        migrations.AddIndex(
            model_name='pullrequest',
            index=models.Index(fields=['repository', 'base_ref'], name='stacks_pull_reposit_08ed60_idx'),
        ),
        migrations.AddIndex(
            model_name='pullrequest',
            index=models.Index(fields=['repository', 'head_sha'], name='stacks_pull_reposit_c5301f_idx'),
        ),
        migrations.AddIndex(
            model_name='pullrequest',
            index=models.Index(condition=models.Q(('ci_detail_until__isnull', False)), fields=['repository', 'ci_detail_until'], name='pull_to_prune'),
        ),
        migrations.AddConstraint(
            model_name='pullrequest',
            constraint=models.UniqueConstraint(fields=('repository', 'number'), name='one_pull'),
        ),
        migrations.AddIndex(
            model_name='causehit',
            index=models.Index(fields=['repository', 'key', 'stack'], name='stacks_caus_reposit_56e352_idx'),
        ),
        migrations.AddIndex(
            model_name='stackterm',
            index=models.Index(fields=['repository', 'open', 'term', 'stack'], name='stacks_stac_reposit_11396d_idx'),
        ),
        migrations.AddIndex(
            model_name='trunkcommit',
            index=models.Index(fields=['repository', 'committed_at'], name='stacks_trun_reposit_b15590_idx'),
        ),
        migrations.AddIndex(
            model_name='trunkcommit',
            index=models.Index(fields=['repository', 'subject'], name='stacks_trun_reposit_42e9b9_idx'),
        ),
        migrations.AddIndex(
            model_name='trunkcommit',
            index=models.Index(fields=['repository', 'differential_revision'], name='stacks_trun_reposit_aeaf05_idx'),
        ),
        migrations.AddConstraint(
            model_name='trunkcommit',
            constraint=models.UniqueConstraint(fields=('repository', 'oid'), name='one_commit'),
        ),
        migrations.AddIndex(
            model_name='trunkeffect',
            index=models.Index(fields=['repository', 'number'], name='stacks_trun_reposit_25130d_idx'),
        ),
    ]
