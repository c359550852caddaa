"""The tables of any version of CallQA, as its migrations describe them."""

from collections.abc import Collection

from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.models import Model

from callqa.refusal import Refusal

Migrations = Collection[tuple[str, str]]


def applied_migrations() -> list[tuple[str, str]]:
    return sorted(MigrationLoader(connection).applied_migrations)


def check_known(migrations: Migrations, what: str) -> None:
    if unknown := set(migrations) - set(MigrationLoader(None).disk_migrations):
        name = ".".join(min(unknown))
        raise Refusal(f"{what} is from a later version of CallQA ({name}). Upgrade first.")


def models_after(migrations: Migrations) -> dict[str, type[Model]]:
    """The models as they are after these migrations, by table name."""
    state = MigrationLoader(None).project_state(list(migrations))
    models = state.apps.get_models(include_auto_created=True)
    return {m._meta.db_table: m for m in models if m._meta.managed and not m._meta.proxy}


def create_tables(migrations: Migrations) -> None:
    """Create the tables by applying these migrations.

    Unlike `migrate`, this adds no permissions or content types. A backup has its own.
    """
    executor = MigrationExecutor(connection)
    executor.migrate([], [(executor.loader.disk_migrations[key], False) for key in migrations])
