from django.db import migrations


class Migration(migrations.Migration):

    dependencies = [('sync', '0001_initial')]

    operations = [
        migrations.RenameModel('Account', 'ServerToken'),
        migrations.RemoveIndex('pullsync', 'sync_pullsy_reposit_4997e4_idx'),
        migrations.RenameField('pullsync', 'pulse_at', 'summary_at'),
        migrations.RenameField('pullsync', 'pulsed_at', 'summarized_at'),
        migrations.RenameField('pullsync', 'tally', 'check_counts'),
    ]
