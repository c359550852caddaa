from datetime import UTC, datetime
from typing import Any

from django.db.backends.postgresql import base, operations
from psycopg import OperationalError, adapters, postgres
from psycopg.pq import Format
from psycopg_pool import ConnectionPool

_TIMESTAMP = postgres.types["timestamptz"].oid


class DatabaseOperations(operations.DatabaseOperations):
    def adapt_datetimefield_value(self, value: Any) -> Any:
        """Convert a datetime that has a time zone to UTC.

        Python takes offsets of up to a day, and PostgreSQL only those under 16 hours.
        """
        return value.astimezone(UTC) if isinstance(value, datetime) and value.tzinfo else value


class DatabaseWrapper(base.DatabaseWrapper):
    ops_class = DatabaseOperations

    def create_cursor(self, name: str | None = None) -> Any:
        """Read times with psycopg's compiled code, which is many times as fast as Django's.

        Django's only adds the time zone, and it has set the connection's to the same.
        """
        cursor = super().create_cursor(name)
        cursor.adapters.register_loader(_TIMESTAMP, adapters.get_loader(_TIMESTAMP, Format.TEXT))
        return cursor

    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        """After a restart, replace all of the pool's connections at once.

        The pool's own check finds them dead one by one and pauses longer after each, so that the
        first request would wait until it timed out.
        """
        connection = super().get_new_connection(conn_params)
        if self.pool:
            try:
                ConnectionPool.check_connection(connection)
            except OperationalError:
                self.pool.putconn(connection)
                self.pool.drain()
                return super().get_new_connection(conn_params)
        return connection
