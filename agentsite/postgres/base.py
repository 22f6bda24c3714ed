"""Django gives each request a thread, so requests share a bounded pool of connections.

The few threads that live on keep a connection of their own. A request that waits for one of them
can therefore never hold what that thread needs.
"""

from contextvars import ContextVar
from typing import Any

import psycopg
from django.conf import settings
from django.db.backends.postgresql import base
from django.db.backends.utils import CursorWrapper

in_request = ContextVar("in_request", default=False)
WAIT = 10  # seconds, for a free connection


class DatabaseWrapper(base.DatabaseWrapper):
    def __init__(self, settings_dict: dict[str, Any], alias: str = "default") -> None:
        if in_request.get():
            pool = {
                "min_size": 0,
                "max_size": settings.DATABASE_POOL,
                "timeout": WAIT,
                "num_workers": 1,
                "reconnect_timeout": 2,  # or its pauses would grow far past the end of an outage
            }
            settings_dict = settings_dict | {"OPTIONS": settings_dict["OPTIONS"] | {"pool": pool}}
        super().__init__(settings_dict, alias)

    def preparing_cursor(self) -> CursorWrapper:
        """For a query that is made again and again, which the server then plans only once."""
        self.ensure_connection()
        usual = self.connection.cursor_factory
        self.connection.cursor_factory = base.ServerBindingCursor  # type: ignore[attr-defined]
        try:
            return self.cursor()
        finally:
            self.connection.cursor_factory = usual

    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        connection = super().get_new_connection(conn_params)
        if pool := self.pool:  # type: ignore[attr-defined]
            try:
                pool.check_connection(connection)
            except psycopg.OperationalError:
                # After a restart all are dead. The pool's own check would pause after each.
                pool.drain()
                pool.putconn(connection)
                return super().get_new_connection(conn_params)
        return connection
