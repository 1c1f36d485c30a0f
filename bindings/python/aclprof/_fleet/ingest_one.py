"""Puts one run into a lake. The same code runs in the command's threads and on Spark's workers."""

import contextlib
import datetime
import hashlib
import os
import threading
import uuid
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
from pyarrow import parquet

from .. import _native
from .._library import Error
from .lake import SCHEMAS, STAGING, TIME, Lake, partition

_publishing = threading.Lock()  # Two threads can have versions of one run.


class Result(NamedTuple):
    path: str
    state: str  # "added", "present" or "unreadable"
    damage: str = ""


def _bytes_in(path: Path) -> int:
    if path.is_file():
        return path.stat().st_size
    total = 0
    for folder, _, names in os.walk(path):
        for name in names:
            with contextlib.suppress(OSError):  # A running capture removes its oldest files.
                total += os.stat(os.path.join(folder, name)).st_size
    return total


class _Tables:
    """One capture's files, which stay out of sight until they are whole."""

    def __init__(self, lake: Lake, id: str, epoch_ns: int, constants: dict[str, Any]) -> None:
        self._lake, self._epoch_ns, self._constants = lake, epoch_ns, constants
        self._draft = f"{lake.root}/{STAGING}/{id}.{uuid.uuid4().hex}"
        self._writers: dict[str, tuple[Any, Any]] = {}
        self.summary: dict[str, Any] = {}

    def write(self, table: str, rows: _native.Batch) -> None:
        batch = pa.record_batch(rows)
        if table == "captures":
            (self.summary,) = batch.to_pylist()
        columns = {name: self._column(name, batch) for name in SCHEMAS[table].names}
        batch = pa.record_batch(columns)
        if table not in self._writers:
            self._writers[table] = self._open(table, batch.schema)
        self._writers[table][0].write_batch(batch)

    def _column(self, name: str, batch: Any) -> Any:
        if name == "rank":
            return pa.repeat(pa.scalar(self._constants[name], pa.int64()), batch.num_rows)
        if name in self._constants:
            first = pa.repeat(pa.scalar(0, pa.int32()), batch.num_rows)
            return pa.DictionaryArray.from_arrays(first, [self._constants[name]], safe=False)
        if name == "time":
            return pa.array((batch["start_ns"].to_numpy() + self._epoch_ns) // 1000, TIME)
        if name == "minute":
            return pa.array(batch["minute_unix_ns"].to_numpy() // 1000, TIME)
        return batch["model" if name == "model_id" else name]

    def _open(self, table: str, schema: Any) -> tuple[Any, Any]:
        varied = [name for name in schema.names if name == "time" or name.endswith("_ns")]
        output = self._lake.files.open_output_stream(f"{self._draft}.{table}", None, 1 << 16)
        writer = parquet.ParquetWriter(
            output,
            schema,
            compression="zstd",
            use_dictionary=[name for name in schema.names if name not in varied],
            column_encoding={name: "BYTE_STREAM_SPLIT" for name in varied}
            | {"time": "DELTA_BINARY_PACKED"},
            write_statistics=["time", "minute"],
            store_schema=False,
        )
        return writer, output

    def close(self) -> None:
        for writer, output in self._writers.values():
            writer.close()
            output.close()

    def publish(self, folder: str, names: dict[str, str]) -> None:
        for table in SCHEMAS:
            if table in self._writers:
                target = f"{self._lake.root}/{table}/{folder}"
                self._lake.files.create_dir(target)
                self._lake.files.move(f"{self._draft}.{table}", f"{target}/{names[table]}")


def ingest_one(path: str, lake: Lake, model: str | None) -> Result:
    """What is wrong with the run is a result. What is wrong with the lake is an exception."""
    try:
        size = _bytes_in(Path(path))
        run = _native.Run(Path(path))
    except (Error, OSError) as error:
        return Result(path, "unreadable", str(error))
    info = run.describe()
    # By what it is, so that a copy or an export counts once. A CSV names no process.
    start_us = (info["start_ns"] + info["epoch_ns"]) // 1000
    identity = (info["host"], start_us, info["pid"] or (info["rank"], size))
    id = hashlib.sha256(repr(identity).encode()).hexdigest()[:20]
    start = datetime.timedelta(microseconds=start_us)
    folder = partition(str((datetime.datetime(1970, 1, 1) + start).date()), info["host"])

    # Of its versions the lake keeps the richest, whose name sorts last: raw, and then the largest.
    names = dict.fromkeys(SCHEMAS, f"{id}.parquet")
    names["captures"] = f"{id}.{info['raw']:d}{size:015}.parquet"

    def versions() -> list[str]:
        files = lake.list(f"captures/{folder}")
        return [file.base_name for file in files if file.base_name.startswith(id)]

    if max(versions(), default="") >= names["captures"]:
        return Result(path, "present")

    constants = {"capture": id, "model": model or info["program"] or "unknown"}
    constants["path"] = os.fsencode(path).decode(errors="replace")
    constants["rank"] = info["rank"] if info["rank"] >= 0 else None
    tables = _Tables(lake, id, info["epoch_ns"], constants)
    try:
        with contextlib.closing(tables):
            run.read(list(SCHEMAS), tables.write)
    except Error as error:
        return Result(path, "unreadable", str(error))
    with _publishing:
        earlier = versions()
        if max(earlier, default="") >= names["captures"]:
            return Result(path, "present")
        for name in earlier:
            lake.files.delete_file(f"{lake.root}/captures/{folder}/{name}")
        tables.publish(folder, names)
    if tables.summary["lost"]:
        notes = tables.summary["notes"].replace("\n", "; ")
        return Result(path, "added", notes or "`aclprof report` gives their causes")
    return Result(path, "added")
