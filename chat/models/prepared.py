"""Queries that every message makes. Writing their SQL costs Django more than running it."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

from django.db import connection
from django.db.models import Expression, Field, Model, QuerySet
from django.db.models.query import get_related_populators  # type: ignore[attr-defined]

Row = TypeVar("Row", bound=Model)


class _Slot(Expression):
    """Keeps the place of an argument among the query's parameters."""

    def __init__(self, number: int) -> None:
        super().__init__(output_field=Field())
        self.number = number

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, list[Any]]:
        return "%s", [self]


class Prepared(Generic[Row]):
    """Decorates a function that returns a query for whole rows, and calls it only once.

    Its arguments must be text or whole numbers, and it may do nothing with them but filter.
    """

    def __init__(self, query: Callable[..., QuerySet[Row]]) -> None:
        self._query = query
        self._written: dict[str, _Statement] = {}

    def __call__(self, *values: str | int) -> list[Row]:
        if connection.vendor not in self._written:
            slots = map(_Slot, range(len(values)))
            self._written[connection.vendor] = _Statement(self._query(*slots))
        return self._written[connection.vendor].run(values)


class _Statement:
    def __init__(self, rows: QuerySet[Any]) -> None:
        self.model, self.database = rows.model, rows.db
        self.compiler = compiler = rows.query.get_compiler(rows.db)
        self.sql, self.parameters = compiler.as_sql()
        columns: list[Any] = [column for column, _, _ in compiler.select]
        layout: Any = compiler.klass_info
        self.names = [columns[n].target.attname for n in layout["select_fields"]]
        self.converters = compiler.get_converters(columns)
        self.related = get_related_populators(layout, compiler.select, rows.db)

    def run(self, values: tuple[str | int, ...]) -> list[Any]:
        given = [values[p.number] if isinstance(p, _Slot) else p for p in self.parameters]
        with getattr(connection, "preparing_cursor", connection.cursor)() as cursor:
            cursor.execute(self.sql, given)
            rows = cursor.fetchall()
        found = []
        for row in self.compiler.apply_converters(rows, self.converters):
            found.append(self.model.from_db(self.database, self.names, row[: len(self.names)]))
            for related in self.related:
                related.populate(row, found[-1])
        return found
