from typing import Any

from django.db import migrations, models


def keep_what_is_known(apps: Any, schema_editor: Any) -> None:
    for person in apps.get_model("accounts", "Person").objects.using(schema_editor.connection.alias):
        person.organisations = [person.organisation] if person.organisation else []
        person.has_repo_scope = bool(person.readable)
        person.save()


class Migration(migrations.Migration):
    dependencies = [("accounts", "0001_initial")]

    operations = [
        migrations.AddField("person", "organisations", models.JSONField(default=list)),
        migrations.AddField("person", "has_repo_scope", models.BooleanField(default=False)),
        migrations.AddField("person", "unreadable", models.JSONField(default=list)),
        migrations.AddField("person", "access_problem", models.TextField(default="")),
        migrations.AddField("person", "version", models.BigIntegerField(default=0)),
        migrations.AddField(
            "personaltoken", "form_digest", models.CharField(max_length=64, null=True, unique=True)
        ),
        migrations.RunPython(keep_what_is_known),
    ]
