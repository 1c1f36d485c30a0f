"""Strict readers of what the command writes."""

import csv
import json
import re
from collections import defaultdict
from decimal import Decimal


def only(directory, pattern):
    (path,) = directory.glob(pattern)
    return path


def table_path(directory, name):
    (path,) = (p for p in directory.iterdir() if re.fullmatch(rf"{name}(_\d{{14}})?\.csv", p.name))
    return path


def table(directory, name):
    with table_path(directory, name).open(newline="", encoding="utf-8") as file:
        header, *rows = csv.reader(file, strict=True)
    return [dict(zip(header, row, strict=True)) for row in rows]


def _refuse(constant):
    raise ValueError(f"{constant} is not JSON")


def strict_json(path):
    return json.loads(path.read_text(encoding="utf-8"), parse_float=Decimal, parse_constant=_refuse)


def timeline(directory):
    return strict_json(only(directory, "msprof_*.json"))


def slices(events, process):
    pids = {
        e["pid"] for e in events if e["name"] == "process_name" and e["args"]["name"] == process
    }
    return [e for e in events if e["ph"] == "X" and e["pid"] in pids]


def assert_lanes_nest(events):
    lanes = defaultdict(list)
    for event in events:
        if event["ph"] == "X":
            lanes[event["pid"], event["tid"]].append((Decimal(event["ts"]), -event["dur"]))
    for lane in lanes.values():
        ends = []
        for start, negative_duration in sorted(lane):
            while ends and ends[-1] <= start:
                ends.pop()
            assert not ends or start - negative_duration <= ends[-1]
            ends.append(start - negative_duration)
