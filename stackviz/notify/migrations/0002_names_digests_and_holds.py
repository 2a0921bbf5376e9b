import datetime

import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("notify", "0001_initial"), ("stacks", "0001_initial")]

    operations = [
        migrations.AddField("channel", "name", models.CharField(default="", max_length=60)),
        migrations.AddField("channel", "digest_time", models.TimeField(default=datetime.time(9))),
        migrations.AddField("channel", "time_zone", models.CharField(default="UTC", max_length=64)),
        migrations.AddField("channel", "digest_due_at", models.DateTimeField(null=True)),
        migrations.AddField("channel", "digest_made_at", models.DateTimeField(null=True)),
        migrations.AddField(
            "message",
            "stack",
            models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.SET_NULL, to="stacks.stack"
            ),
        ),
        migrations.AddField("message", "subscription_ids", models.JSONField(default=list)),
        migrations.RenameField("stacknews", "told_json", "announced_json"),
        migrations.AddField("stacknews", "in_incident", models.BooleanField(default=False)),
        migrations.AddField("stacknews", "held_until", models.DateTimeField(null=True)),
        migrations.AddIndex(
            "stacknews",
            models.Index(
                condition=models.Q(("held_until__isnull", False)),
                fields=["held_until"],
                name="news_held",
            ),
        ),
    ]
