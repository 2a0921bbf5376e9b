"""Backups that either database can write and read: gzipped JSON lines, a header and then rows."""

import gzip
import os
import tempfile
import time
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec
from django.apps import apps
from django.apps.registry import Apps
from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.management.color import no_style
from django.db import DEFAULT_DB_ALIAS, IntegrityError, connection, connections, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.models import Model

from stackviz import __version__
from stackviz.errors import UserError
from stackviz.server import database
from stackviz.stacks.batching import batched
from stackviz.stacks.models import Repository, Stack

_BATCH = 200


class Header(msgspec.Struct):
    stackviz: str
    migrations: set[tuple[str, str]]


class Rows(msgspec.Struct):
    table: str
    columns: list[str]
    values: list[tuple[Any, ...]]


def write(path: Path) -> int:
    """Copy one moment of a live database. Returns the number of rows."""
    if path.exists():
        raise UserError(f"{path} exists already. Name a new file.")
    count = 0
    try:
        with tempfile.NamedTemporaryFile(dir=path.parent) as draft:  # mode 0600
            with gzip.open(draft, "wb", compresslevel=1) as lines, _one_moment():
                lines.write(msgspec.json.encode(_header()) + b"\n")
                for rows in _read_tables():
                    lines.write(msgspec.json.encode(rows) + b"\n")
                    count += len(rows.values)
            draft.flush()
            os.fsync(draft.fileno())
            path.hardlink_to(draft.name)
    except OSError as error:
        raise UserError(f"Cannot write {path}: {error.strerror}. Name another place.") from None
    return count


def restore(path: Path) -> int:
    """Replace every table, or on any error none. Returns the number of rows.

    An older backup first goes through the same migrations as a database, in a scratch file.
    """
    try:
        with gzip.open(path) as lines:
            header = msgspec.json.decode(lines.readline(), type=Header)
            shipped = _header().migrations
            if not header.migrations <= shipped:
                raise UserError(
                    f"{path} has the newer tables of stackviz {header.stackviz}. "
                    "Upgrade, then restore it."
                )
            batches = (msgspec.json.decode(line, type=Rows) for line in lines)
            if header.migrations == shipped:
                return _replace_tables(batches)
            with tempfile.TemporaryDirectory(prefix="restore-", dir=settings.HOME) as folder:
                migrated = Path(folder, "migrated.gz")
                with database.scratch(Path(folder, "scratch.sqlite3")):
                    _migrate_rows(batches, later=shipped - header.migrations)
                    write(migrated)
                return restore(migrated)
    except (
        gzip.BadGzipFile,
        EOFError,
        zlib.error,
        msgspec.DecodeError,
        ValidationError,
        IntegrityError,
    ):
        raise UserError(
            f"{path} is damaged, or is no backup. Name a file that `stackviz backup` wrote."
        ) from None
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}. Check the name.") from None


def _header() -> Header:
    """Only our own apps count, so that a local backup fits a hosted server, which has more."""
    ours = {app.label for app in apps.get_app_configs() if app.name.startswith("stackviz.")}
    return Header(__version__, {each for each in database.shipped_migrations() if each[0] in ours})


def _models(registry: Apps = apps) -> dict[str, type[Model]]:
    return {model._meta.db_table: model for model in registry.get_models(include_auto_created=True)}


@contextmanager
def _one_moment() -> Iterator[None]:
    """A read-only transaction. Django's own would take SQLite's write lock."""
    with connection.cursor() as cursor:
        sqlite = connection.vendor == "sqlite"
        cursor.execute("BEGIN" if sqlite else "BEGIN ISOLATION LEVEL REPEATABLE READ")
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def _read_tables() -> Iterator[Rows]:
    for table, model in _models().items():
        columns = [field.attname for field in model._meta.fields]
        rows = model._base_manager.values_list(*columns).iterator(_BATCH)
        for values in batched(rows, _BATCH):
            yield Rows(table, columns, values)


def _migrate_rows(batches: Iterable[Rows], later: set[tuple[str, str]]) -> None:
    """Fill an empty database as it was before the `later` migrations, and then apply those."""
    executor = MigrationExecutor(connections[DEFAULT_DB_ALIAS])
    plan = executor.migration_plan(executor.loader.graph.leaf_nodes())
    earlier = [step for step in plan if (step[0].app_label, step[0].name) not in later]
    _load(_models(executor.migrate(None, earlier).apps), batches)
    database.migrate()


@transaction.atomic
def _load(models: dict[str, type[Model]], batches: Iterable[Rows]) -> int:
    # Also the tables of apps that only a hosted server installs, since they refer to people.
    flush = connection.ops.sql_flush(no_style(), list(models), allow_cascade=True)
    connection.ops.execute_sql_flush(flush)
    count = 0
    for rows in batches:
        if rows.table not in models:
            raise UserError(
                "A hosted server made this backup. Set up GitHub sign-in, then restore."
            )
        _insert(models[rows.table], rows)
        count += len(rows.values)
    with connection.cursor() as cursor:
        for sql in connection.ops.sequence_reset_sql(no_style(), list(models.values())):
            cursor.execute(sql)
    return count


@transaction.atomic
def _replace_tables(batches: Iterable[Rows]) -> int:
    count = _load(_models(), batches)
    database.reserve_redirected_ids()
    # A web process that still runs caches by id and version, and the ids now mean other rows.
    unused = time.time_ns() // 1000
    Repository.objects.update(version=unused)
    Stack.objects.update(version=unused)
    return count


def _insert(model: type[Model], rows: Rows) -> None:
    """Plain SQL, because the ORM would stamp `auto_now_add` fields afresh."""
    fields = [
        field for name in rows.columns for field in model._meta.fields if field.attname == name
    ]
    quote = connection.ops.quote_name
    columns = ", ".join(quote(field.column or "") for field in fields)
    sql = f"INSERT INTO {quote(rows.table)} ({columns}) VALUES ({', '.join(['%s'] * len(fields))})"
    with connection.cursor() as cursor:
        cursor.executemany(
            sql,
            [
                [
                    field.get_db_prep_save(field.to_python(value), cursor.db)
                    for field, value in zip(fields, row, strict=True)
                ]
                for row in rows.values
            ],
        )
