from django.db import migrations


def install_queue(apps, schema_editor):
    """pgmq as plain SQL, which needs no extension. Its script cannot be run twice."""
    from pgmq import get_embedded_install_sql

    with schema_editor.connection.cursor() as cursor:
        cursor.execute("SELECT to_regnamespace('pgmq')")
        if cursor.fetchone()[0] is None:
            cursor.execute(get_embedded_install_sql())


class Migration(migrations.Migration):
    dependencies = [("jobs", "0001_initial")]
    operations = [migrations.RunPython(install_queue, migrations.RunPython.noop)]
