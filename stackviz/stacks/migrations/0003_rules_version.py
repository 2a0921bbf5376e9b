from django.db import migrations, models

import stackviz.stacks.rules_version


class Migration(migrations.Migration):

    dependencies = [
        ("stacks", "0002_queried_columns"),
    ]

    operations = [
        # In two steps, so that the stored answers do not pass for current ones.
        migrations.AddField(
            model_name="repository",
            name="rules_version",
            field=models.CharField(default="", max_length=16),
        ),
        migrations.AlterField(
            model_name="repository",
            name="rules_version",
            field=models.CharField(default=stackviz.stacks.rules_version.current, max_length=16),
        ),
        migrations.AddField(
            model_name="repository",
            name="upgrading",
            field=models.BooleanField(default=False),
        ),
    ]
