"""Rows as gzipped JSON lines, in a form that both databases read without any loss.

Times, UUIDs and JSON are the text that SQLite stores, and binary columns are Base64. The full-text
index is not copied: each database builds its own from the rows as they come in.
"""

import gzip
import json
from base64 import b64decode, b64encode
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, date, datetime
from itertools import islice
from pathlib import Path
from typing import Any
from uuid import UUID

from django.db import connection, transaction
from django.db.models import BinaryField, Model

from callqa.operations.backup.manifest import Table

# A row can hold a megabyte of vectors.
ROWS_AT_ONCE = 500
QUICK_COMPRESSION = 1


def path_of(table: str) -> str:
    return f"tables/{table}.jsonl.gz"


@contextmanager
def snapshot() -> Iterator[None]:
    """A transaction in which every read sees the same moment, and which makes no writer wait.

    `atomic` would take SQLite's write lock.
    """
    level = "DEFERRED" if _is_sqlite() else "ISOLATION LEVEL REPEATABLE READ READ ONLY"
    _run(f"BEGIN {level}")
    try:
        yield
    finally:
        _run("ROLLBACK")


def export(model: type[Model], path: Path) -> Table:
    columns = [str(field.column) for field in model._meta.local_concrete_fields]
    encode, count = json.JSONEncoder(default=_as_text, separators=(",", ":")).encode, 0
    with gzip.open(path, "wt", QUICK_COMPRESSION) as file, connection.chunked_cursor() as cursor:
        cursor.execute(f"SELECT {_names(*columns)} FROM {_names(model._meta.db_table)}")
        while rows := cursor.fetchmany(ROWS_AT_ONCE):
            file.write("".join(f"{encode(row)}\n" for row in rows))
            count += len(rows)
    return Table(columns=columns, rows=count, last_id=_last_id(model))


def _as_text(value: object) -> str:
    match value:
        case datetime() if value.tzinfo:
            return str(value.astimezone(UTC).replace(tzinfo=None))
        case date():
            return str(value)
        case UUID():
            return value.hex
        case bytes():
            return b64encode(value).decode()
    raise TypeError(f"A backup has no form for {type(value)}.")


def _last_id(model: type[Model]) -> int | None:
    table, key = model._meta.db_table, model._meta.auto_field
    if key is None:
        return None
    if _is_sqlite():
        found = _run("SELECT seq FROM sqlite_sequence WHERE name = %s", table)
    else:
        sequence = "pg_get_serial_sequence(%s, %s)"
        found = _run(f"SELECT pg_sequence_last_value({sequence})", _names(table), key.column)
    return (found[0][0] or None) if found else None


@contextmanager
def all_or_nothing() -> Iterator[None]:
    """A transaction that may create tables, which SQLite allows only with foreign keys off."""
    with connection.constraint_checks_disabled(), transaction.atomic():
        yield


@contextmanager
def references_checked_last() -> Iterator[None]:
    """Check foreign keys only at the end of the block.

    PostgreSQL would keep a pending check in memory for every row, so there the keys are dropped and
    added again.
    """
    if _is_sqlite():
        yield
        connection.check_constraints()
        return
    _run("SET CONSTRAINTS ALL IMMEDIATE")
    keys = _run(
        "SELECT conrelid::regclass::text, conname, pg_get_constraintdef(oid) FROM pg_constraint"
        " WHERE contype = 'f' AND connamespace = current_schema()::regnamespace"
    )
    for table, name, _ in keys:
        _run(f"ALTER TABLE {table} DROP CONSTRAINT {_names(name)}")
    yield
    for table, name, definition in keys:
        _run(f"ALTER TABLE {table} ADD CONSTRAINT {_names(name)} {definition}")
    _run("ANALYZE")


def load(model: type[Model], table: Table, path: Path) -> None:
    name, rows = _names(model._meta.db_table), _rows(model, table, path)
    target = f"{name} ({_names(*table.columns)})"
    _run(f"DELETE FROM {name}")  # A migration may have added rows.
    with connection.cursor() as cursor, connection.wrap_database_errors:
        if _is_sqlite():
            insert = f"INSERT INTO {target} VALUES ({', '.join(['%s'] * len(table.columns))})"
            while some := list(islice(rows, ROWS_AT_ONCE)):
                cursor.executemany(insert, some)
        else:
            with cursor.copy(f"COPY {target} FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)
    _set_last_id(model, table.last_id)


def _rows(model: type[Model], table: Table, path: Path) -> Iterator[list[Any]]:
    fields = model._meta.local_concrete_fields
    binary = [table.columns.index(str(f.column)) for f in fields if isinstance(f, BinaryField)]
    with gzip.open(path, "rt") as file:
        for row in map(json.loads, file):
            for at in binary:
                row[at] = None if row[at] is None else b64decode(row[at])
            yield row


def _set_last_id(model: type[Model], last: int | None) -> None:
    table, key = model._meta.db_table, model._meta.auto_field
    if key is None or last is None:
        return
    if _is_sqlite():
        _run("DELETE FROM sqlite_sequence WHERE name = %s", table)
        _run("INSERT INTO sqlite_sequence VALUES (%s, %s)", table, last)
    else:
        _run("SELECT setval(pg_get_serial_sequence(%s, %s), %s)", _names(table), key.column, last)


def _run(sql: str, *values: Any) -> list[tuple[Any, ...]]:
    with connection.cursor() as cursor:
        cursor.execute(sql, values or None)
        return list(cursor.fetchall()) if cursor.description else []


def _names(*names: str) -> str:
    return ", ".join(map(connection.ops.quote_name, names))


def _is_sqlite() -> bool:
    return connection.vendor == "sqlite"
