from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("accounts", "0002_access_checks")]

    operations = [migrations.RemoveField("person", "organisation")]
