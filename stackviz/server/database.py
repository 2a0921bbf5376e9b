"""Creates and migrates the database, safely when several processes start at once."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from django.apps import apps
from django.core.management import call_command
from django.db import DEFAULT_DB_ALIAS, DatabaseError, OperationalError, connection, connections
from django.db.models import Max
from django.db.utils import ConnectionHandler

from stackviz.errors import UserError
from stackviz.logs import redact
from stackviz.sync.lock_timeout import lock_timeout

_MIGRATION_LOCK = int.from_bytes(b"stackviz")
LOCK_PATIENCE_SECONDS = 5


def prepare() -> None:
    """Bring the tables, and then the answers in them, up to this version."""
    from stackviz.stacks import upgrading  # `wsgi.py` imports this module before Django is set up

    prepare_tables()
    upgrading.start()


def prepare_tables() -> None:
    try:
        with _migration_lock():
            if _unapplied():
                migrate()
    except (DatabaseError, OSError) as error:
        raise UserError(explain(error)) from error


def examine() -> None:
    """Raises UserError if the database is damaged, or cannot be written to."""
    from stackviz.web.status import probes

    try:
        probes.read_every_table()
        if connection.vendor == "sqlite":
            _examine_sqlite()
    except DatabaseError as error:
        raise UserError(explain(error)) from error


def _examine_sqlite() -> None:
    with connection.cursor() as cursor:
        [verdict] = cursor.execute("PRAGMA quick_check(1)").fetchone()
        if verdict != "ok":
            raise DatabaseError(verdict.splitlines()[-1])
        with lock_timeout(LOCK_PATIENCE_SECONDS):
            cursor.execute("DELETE FROM django_migrations WHERE false")  # takes the write lock


def migrate() -> None:
    call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
    reserve_redirected_ids()  # SQLite alters a table by copying it, which resets its sequence


def reserve_redirected_ids() -> None:
    """A new stack must not take the id of one that is gone and redirects."""
    redirects = apps.get_model("stacks", "StackRedirect").objects
    if not (highest := redirects.aggregate(highest=Max("id"))["highest"]):
        return
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            sql = "UPDATE sqlite_sequence SET seq = max(seq, %s) WHERE name = 'stacks_stack'"
        else:
            sequence = "pg_get_serial_sequence('stacks_stack', 'id')"
            sql = f"SELECT setval({sequence}, greatest(nextval({sequence}), %s))"
        cursor.execute(sql, [highest])


@contextmanager
def scratch(path: Path) -> Iterator[None]:
    """Make a new SQLite file this thread's default database, which is where migrations write."""
    config = {"ENGINE": "django.db.backends.sqlite3", "NAME": str(path)}
    usual = connections[DEFAULT_DB_ALIAS]
    connections[DEFAULT_DB_ALIAS] = ConnectionHandler({DEFAULT_DB_ALIAS: config})[DEFAULT_DB_ALIAS]
    try:
        yield
    finally:
        connection.close()
        connections[DEFAULT_DB_ALIAS] = usual


def explain(error: Exception) -> str:
    reason = redact(" ".join(str(error).partition("\n")[0].split())).rstrip(".")
    if connection.vendor == "sqlite":
        cure = "Check its disk and permissions. If it is damaged, move it away and restore a backup"
        if "is locked" in reason:
            cure = "Another process is writing. Resume or end any suspended `stackviz` command"
        return f"Cannot use the database {connection.settings_dict['NAME']}: {reason}. {cure}."
    return f"Cannot use the database: {reason}. Check that PostgreSQL runs, and DATABASE_URL."


def shipped_migrations() -> set[tuple[str, str]]:
    """By their file names, since loading them is slow."""
    return {
        (app.label, file.stem)
        for app in apps.get_app_configs()
        for file in Path(app.path, "migrations").glob("[0-9]*.py")
    }


def _unapplied() -> set[tuple[str, str]]:
    shipped = shipped_migrations()
    if "django_migrations" not in connection.introspection.table_names():
        return shipped
    with connection.cursor() as cursor:
        cursor.execute("SELECT app, name FROM django_migrations")
        return shipped - set(cursor.fetchall())


@contextmanager
def _migration_lock() -> Iterator[None]:
    if connection.vendor == "sqlite":
        from filelock import FileLock

        # Also covers the first connection: SQLite does not wait its turn to switch to WAL.
        path = Path(connection.settings_dict["NAME"])
        with FileLock(f"{path}.lock"):
            if not path.exists():
                path.touch(mode=0o600)  # DATABASE_URL may put it outside the private home
            yield
        return
    _connect_or_create()
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [_MIGRATION_LOCK])
        try:
            yield
        finally:
            cursor.execute("SELECT pg_advisory_unlock(%s)", [_MIGRATION_LOCK])


def _connect_or_create() -> None:
    import psycopg

    name = connection.settings_dict["NAME"]
    try:
        connection.ensure_connection()
    except OperationalError as error:
        if f'database "{name}" does not exist' not in str(error):
            raise
        server = {**connection.get_connection_params(), "dbname": "postgres"}
        # If another process was first, or we may not create it, the next connection tells.
        with suppress(psycopg.Error), psycopg.connect(**server, autocommit=True) as admin:
            admin.execute(f"CREATE DATABASE {connection.ops.quote_name(name)}")
        connection.ensure_connection()
