"""Where a lake's files lie, and what their columns are. docs/reference/fleet.md describes both."""

import os
import re
from typing import Any

import pyarrow as pa
from pyarrow import fs

from .._library import Error

TIME = pa.timestamp("us", "UTC")
PARTITIONS = pa.schema([("day", pa.date32()), ("host", pa.string())])


def _schema(texts: str, integers: str, time: str = "time") -> Any:
    fields = [(time, TIME)]
    fields += [(name, pa.string()) for name in f"capture model {texts}".split()]
    return pa.schema(fields + [(name, pa.int64()) for name in f"rank {integers}".split()])


# In the order of writing. A capture is in the lake once its file in `captures` is.
SCHEMAS = {
    "operators": _schema(
        "name type core input_shapes output_shapes",
        "device model_id stream step blocks duration_ns",
    ),
    "steps": _schema(
        "kind",
        "device model_id step duration_ns computing_ns communication_ns exposed_ns free_ns",
    ),
    "rollup": _schema("category name shapes", "device model_id bucket count total_ns", "minute"),
    "captures": _schema("path program model_name chip notes", "pid simulated lost"),
}
STAGING = "_staging"  # Every engine skips a name that starts so.


def partition(day: str, host: str) -> str:
    """Only ASCII is escaped, since Spark would take each byte of a character for a character."""
    escaped = re.sub(r"[^\w.\-\x80-\U0010ffff]", lambda c: f"%{ord(c[0]):02X}", host[:64])
    return f"day={day}/host={escaped or 'unknown'}"


class Lake:
    def __init__(self, location: str) -> None:
        self.location = location if "://" in location else os.path.abspath(location)
        self.files: Any = fs.LocalFileSystem()
        self.root = self.location
        if "://" in location:
            try:
                self.files, self.root = fs.FileSystem.from_uri(location)
            except pa.ArrowException as error:
                raise Error(f"cannot reach {location}: {error}") from None

    def list(self, folder: str) -> list[Any]:
        selector = fs.FileSelector(f"{self.root}/{folder}", allow_not_found=True)
        return list(self.files.get_file_info(selector))

    def has(self, table: str) -> bool:
        return any(entry.base_name.startswith("day=") for entry in self.list(table))

    def dataset(self, table: str) -> Any:
        from pyarrow import dataset  # It is slow to import, and ingest does without.

        schema = pa.unify_schemas([SCHEMAS[table], PARTITIONS])
        if not self.has(table):
            return schema.empty_table()
        layout = dataset.partitioning(PARTITIONS, flavor="hive")
        return dataset.dataset(f"{self.root}/{table}", schema, "parquet", self.files, layout)
