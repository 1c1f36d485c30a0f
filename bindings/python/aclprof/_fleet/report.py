"""Asks a lake the questions of questions.sql, and gives the answers as they are in JSON."""

import contextlib
import datetime
import itertools
import math
import re
from collections import defaultdict
from pathlib import Path
from statistics import median
from typing import Any, Protocol

from .._library import Error
from .lake import Lake
from .terminal import Progress

Row = dict[str, Any]

# Each with its seconds, and the characters of a time that name it.
_PERIODS = {"day": (86400, 10), "hour": (3600, 16), "minute": (60, 16)}
_PLOTTED_FINDINGS = 20
_PLOTTED_DEVICES = 8


class Engine(Protocol):
    def define(self, name: str, query: str) -> None: ...
    def rows(self, query: str) -> list[Row]: ...


def _engine(lake: Lake, spark_url: str | None) -> contextlib.AbstractContextManager[Engine]:
    if spark_url:
        from . import spark

        return spark.engine(lake, ["rollup", "captures"], spark_url)
    from . import duck

    return duck.engine(lake, ["rollup", "captures"])


def _describe(engine: Engine, since: datetime.date) -> Row:
    (lake,) = engine.rows(f"""
        SELECT count(*) AS captures, count(DISTINCT host) AS hosts, max(simulated) AS simulated,
               count_if(lost > 0) AS captures_with_losses
        FROM captures WHERE day >= DATE '{since}'""")
    (span,) = engine.rows(f"""
        SELECT left(CAST(min(minute) AS STRING), 16) AS first_minute,
               left(CAST(max(minute) AS STRING), 16) AS last_minute
        FROM rollup WHERE day >= DATE '{since}'""")
    if span["first_minute"] is None:
        raise Error("the lake has no operator and no step in that time")
    return lake | span | {"simulated": bool(lake["simulated"])}


def _period_for(lake: Row) -> str:
    first, last = (datetime.datetime.fromisoformat(lake[f"{e}_minute"]) for e in ("first", "last"))
    seconds = (last - first).total_seconds()
    return next((name for name, (s, _) in _PERIODS.items() if seconds >= 1.9 * s), "minute")


def _define_tables(engine: Engine, progress: Progress, **settings: object) -> None:
    text = Path(__file__).with_name("questions.sql").read_text().format(**settings)
    for name, query in re.findall(r"^-- (\w+)\n(.*?);$", text, re.MULTILINE | re.DOTALL):
        progress.show(f"working out the {name}")
        engine.define(name, query)


def _place(row: Row) -> Row:
    place = {"host": row["host"], "device": None if row["device"] < 0 else row["device"]}
    place |= {key: row[key] for key in ("since", "period") if key in row}
    return place | {"change": round(row["change"], 4) + 0.0}


def _finding(rows: list[Row]) -> Row:
    return {key: rows[0][key] for key in ("subject", "category", "name", "shapes", "model")} | {
        "since": min(row["since"] for row in rows),
        "hosts": sorted({row["host"] for row in rows}),
        "change": round(median(row["change"] for row in rows), 4),
        "before_ns": round(median(row["before_ns"] for row in rows)),
        "after_ns": round(median(row["after_ns"] for row in rows)),
        "lost_ns": round(math.fsum(row["lost_ns"] for row in rows)),
        "devices": [_place(row) for row in rows],
    }


def _findings(engine: Engine) -> list[Row]:
    rows = engine.rows("SELECT *, exp(rise) - 1 AS change FROM slower")
    rows.sort(key=lambda row: (row["subject"], row["host"], row["device"]))
    groups = itertools.groupby(rows, lambda row: row["subject"])
    return sorted((_finding(list(group)) for _, group in groups), key=lambda f: -f["lost_ns"])


def _add_histories(engine: Engine, findings: list[Row]) -> None:
    """The usual time in each period: of the fleet, and of some of the slower devices."""
    if not findings:
        return
    subjects = ", ".join(f"'{finding['subject']}'" for finding in findings)  # Hexadecimal.
    lines: dict[tuple[Any, ...], dict[str, int]] = defaultdict(dict)
    for row in engine.rows(f"""
        SELECT c.subject, c.host, c.device, c.period, c.level FROM cells c JOIN slower s
          ON c.subject = s.subject AND c.host = s.host AND c.device = s.device
        WHERE c.subject IN ({subjects})
        UNION ALL SELECT subject, NULL, -1, period, level FROM peers WHERE subject IN ({subjects})
        ORDER BY period"""):
        device = None if row["device"] < 0 else row["device"]
        lines[row["subject"], row["host"], device][row["period"]] = round(math.exp(row["level"]))
    for finding in findings:
        finding["fleet_history_ns"] = lines[finding["subject"], None, None]
        for place in finding["devices"][:_PLOTTED_DEVICES]:
            place["history_ns"] = lines[finding["subject"], place["host"], place["device"]]


def _places(engine: Engine, query: str) -> list[Row]:
    places = [_place(row) for row in engine.rows(query)]
    return sorted(places, key=lambda place: (-place["change"], place["host"], place["device"]))


def ask(
    location: str,
    spark_url: str | None,
    since: datetime.date | None,
    period: str | None,
    min_change: float,
    top: int | None,
) -> Row:
    lake = Lake(location)
    if not lake.has("captures"):
        raise Error(f"{location} is no lake; make one with `aclprof fleet ingest CAPTURES LAKE`")
    since = since or datetime.date(1900, 1, 1)
    with _engine(lake, spark_url) as engine, Progress() as progress:
        answers: Row = {"schema": 1} | _describe(engine, since)
        period = period or _period_for(answers)
        answers |= {"period": period, "min_change": min_change}
        _define_tables(
            engine,
            progress,
            since=since,
            period=period,
            period_characters=_PERIODS[period][1],
            least_rise=f"{math.log1p(min_change):e}",
        )
        answers |= engine.rows("SELECT count(DISTINCT subject) AS compared FROM rises")[0]
        findings = _findings(engine)
        lists = {
            "operators": [finding for finding in findings if finding["category"] != "step"],
            "steps": [finding for finding in findings if finding["category"] == "step"],
            "slowed_devices": _places(engine, "SELECT * FROM slowed_devices"),
            "slow_devices": _places(engine, "SELECT * FROM standings WHERE counts"),
        }
        answers["found"] = {name: len(found) for name, found in lists.items()}
        answers |= {name: found[:top] for name, found in lists.items()}
        plotted = (answers[name][:_PLOTTED_FINDINGS] for name in ("operators", "steps"))
        _add_histories(engine, list(itertools.chain(*plotted)))
        answers["standings"] = _places(engine, "SELECT * FROM standings")
    return answers
