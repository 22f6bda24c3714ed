"""Inserts many rows in a fraction of the time of `bulk_create`, so that a lock is held briefly."""

from collections.abc import Iterator, Sequence
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connections, models

from guidelines.models.batches import batches

ROWS_A_STATEMENT = 250  # SQLite takes 32,766 values


class Insert:
    """`add` makes a row ready for the database, and `run` saves them all. No signal is sent."""

    def __init__(self, model: type[models.Model], unique: Sequence[str] = ()) -> None:
        """With `unique`, a row that is there already is overwritten."""
        self._model = model
        self._connection = connections[DEFAULT_DB_ALIAS]
        self._fields: list[Any] = [f for f in model._meta.concrete_fields if not f.primary_key]
        self._unique = [field for field in self._fields if field.name in unique]
        self._own: list[Any] = []
        self._rows: list[list[Any]] = []

    def add(self, /, **values: Any) -> None:
        """Each row names the same fields."""
        self._own = self._own or [self._model._meta.get_field(name) for name in values]
        self._rows.append([self._ready(field, values[field.name]) for field in self._own])

    def run(self, **shared: Any) -> None:
        """Every row gets `shared`, and defaults for the rest."""
        with self._connection.cursor() as cursor:
            for sql, values in self._statements(shared):
                cursor.execute(sql, values)

    def run_for_keys(self, **shared: Any) -> list[int]:
        """The same, returning the rows' primary keys."""
        pks = []
        with self._connection.cursor() as cursor:
            for sql, values in self._statements(shared):
                cursor.execute(f"{sql} RETURNING id", values)
                pks += [pk for (pk,) in cursor.fetchall()]
        return pks

    def _statements(self, shared: dict[str, Any]) -> Iterator[tuple[str, list[Any]]]:
        if not self._rows:
            return
        sample = self._model(**shared)
        others = [field for field in self._fields if field not in self._own]
        tail = [self._ready(field, field.pre_save(sample, True)) for field in others]
        for batch in batches(self._rows, ROWS_A_STATEMENT):
            values = [value for row in batch for value in (*row, *tail)]
            yield self._sql([*self._own, *others], len(batch)), values

    def _ready(self, field: Any, value: Any) -> Any:
        return field.get_db_prep_save(value, self._connection)

    def _sql(self, fields: Sequence[Any], count: int) -> str:
        quoted = self._connection.ops.quote_name
        columns = [quoted(field.column) for field in fields]
        rows = ",".join([f"({','.join(['%s'] * len(columns))})"] * count)
        table = quoted(self._model._meta.db_table)
        sql = f"INSERT INTO {table} ({','.join(columns)}) VALUES {rows}"
        if unique := [quoted(field.column) for field in self._unique]:
            changed = (f"{name} = EXCLUDED.{name}" for name in columns if name not in unique)
            sql += f" ON CONFLICT ({','.join(unique)}) DO UPDATE SET {','.join(changed)}"
        return sql
