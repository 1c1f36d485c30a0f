"""A Spark cluster. Its workers need this package, and the same paths."""

import contextlib
import os
import re
import sys
from collections.abc import Iterator
from typing import Any

from pyspark.errors import PySparkException  # isort: skip
from py4j.protocol import Py4JError
from pyspark.sql import SparkSession

from .._library import Error
from .lake import PARTITIONS, SCHEMAS, TIME, Lake

_TYPES = {"string": "STRING", "int64": "BIGINT", "date32[day]": "DATE", str(TIME): "TIMESTAMP"}


@contextlib.contextmanager
def session(url: str) -> Iterator[Any]:
    os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
    builder = SparkSession.builder.master(url).appName("aclprof fleet")
    builder.config("spark.sql.session.timeZone", "UTC").config("spark.log.level", "ERROR")
    builder.config("spark.ui.enabled", "false")
    builder.config("spark.sql.optimizer.canChangeCachedPlanOutputPartitioning", "true")
    builder.config("spark.ui.showConsoleProgress", str(sys.stderr.isatty()).lower())
    try:
        with builder.getOrCreate() as spark:
            yield spark
    except (PySparkException, Py4JError) as error:
        lines = [line for line in str(error).splitlines() if not line.lstrip().startswith("at ")]
        raise Error("Spark failed: " + "\n".join(lines[:40])) from None


class SparkEngine:
    def __init__(self, spark: Any) -> None:
        self._spark = spark

    def define(self, name: str, query: str) -> None:
        self._spark.sql(query).cache().createTempView(name)

    def rows(self, query: str) -> list[dict[str, Any]]:
        return [row.asDict() for row in self._spark.sql(query).collect()]


@contextlib.contextmanager
def engine(lake: Lake, tables: list[str], url: str) -> Iterator[SparkEngine]:
    root = lake.location if "://" in lake.location else f"file://{lake.location}"
    root = re.sub(r"([*?\[\]{}\\])", r"\\\1", re.sub("^s3:", "s3a:", root))  # It takes a glob.
    with session(url) as spark:
        for table in tables:
            fields = [*SCHEMAS[table], *PARTITIONS]
            columns = ", ".join(f"`{field.name}` {_TYPES[str(field.type)]}" for field in fields)
            reader = spark.read.schema(columns)
            rows = reader.parquet(f"{root}/{table}") if lake.has(table) else None
            (spark.createDataFrame([], columns) if rows is None else rows).createTempView(table)
        yield SparkEngine(spark)
