"""DuckDB, inside this process."""

import contextlib
import tempfile
from collections.abc import Iterator
from typing import Any

import duckdb

from .._library import Error
from .lake import SCHEMAS, Lake


@contextlib.contextmanager
def connect(tables: dict[str, Any]) -> Iterator[Any]:
    with tempfile.TemporaryDirectory() as scratch:
        settings: Any = {"autoinstall_known_extensions": False, "temp_directory": scratch}
        try:
            with duckdb.connect(config=settings) as database:
                database.execute("SET TimeZone = 'UTC'; SET python_enable_replacements = false")
                # After two seconds it would be drawn on stdout, among the results.
                database.execute("SET enable_progress_bar = false")
                for name, table in tables.items():
                    database.register(name, table)
                yield database
        except duckdb.Error as error:
            raise Error(str(error)) from None


class DuckEngine:
    def __init__(self, database: Any) -> None:
        self._database = database

    def define(self, name: str, query: str) -> None:
        self._database.execute(f"CREATE TEMPORARY TABLE {name} AS {query}")

    def rows(self, query: str) -> list[dict[str, Any]]:
        result = self._database.execute(query)
        names = [column[0] for column in result.description]
        return [dict(zip(names, row, strict=True)) for row in result.fetchall()]


def lake_tables(lake: Lake, names: list[str] | None = None) -> dict[str, Any]:
    return {name: lake.dataset(name) for name in names or SCHEMAS}


@contextlib.contextmanager
def engine(lake: Lake, tables: list[str]) -> Iterator[DuckEngine]:
    with connect(lake_tables(lake, tables)) as database:
        yield DuckEngine(database)
