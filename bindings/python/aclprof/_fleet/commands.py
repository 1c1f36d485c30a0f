"""The flags of `aclprof sql` and `aclprof fleet`, and their exit status."""

import argparse
import datetime
import json
import os
import signal
import sys
from pathlib import Path

from .._library import Error
from . import terminal

_SQL_EXAMPLES = """Tables: operators, steps, ranges, api_calls, samples, rollup and captures.
A lake has operators, steps, rollup and captures, with somewhat other columns.

Examples:
  aclprof sql ./profiles "SELECT name, sum(duration_ns) FROM operators GROUP BY 1 ORDER BY 2 DESC"
  aclprof sql ./profiles "DESCRIBE steps"
  aclprof sql ./lake "SELECT host, count(*) FROM captures GROUP BY 1" --format csv"""
_FLEET_EXAMPLES = """Examples:
  aclprof fleet ingest /mnt/profiles ./lake
  aclprof fleet report ./lake --html fleet.html
  aclprof fleet report /mnt/lake --spark spark://master:7077"""
_EXTRAS = {"duckdb": "fleet", "pyarrow": "fleet", "pyspark": "spark"}


def _percent(text: str) -> float:
    value = float(text.removesuffix("%"))
    if not 0 < value < 1e6:
        raise ValueError
    return value / 100


def _count(text: str) -> int:
    if int(text) < 1:
        raise ValueError
    return int(text)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="aclprof")
    commands = parser.add_subparsers(required=True)
    raw = argparse.RawDescriptionHelpFormatter

    sql = commands.add_parser("sql", epilog=_SQL_EXAMPLES, formatter_class=raw)
    sql.add_argument("input", metavar="INPUT", help="Captures, or a lake")
    sql.add_argument("query", metavar="QUERY", help="In DuckDB's SQL")
    sql.add_argument("--format", choices=["text", "csv", "json"], default="text")
    sql.set_defaults(run=_sql)

    fleet = commands.add_parser("fleet", epilog=_FLEET_EXAMPLES, formatter_class=raw)
    actions = fleet.add_subparsers(required=True)
    ingest = actions.add_parser("ingest", help="Add a tree of captures to a lake")
    ingest.add_argument("captures", metavar="CAPTURES", nargs="+", help="Searched to any depth")
    ingest.add_argument("--model", metavar="NAME", help="What they serve (the program's name)")
    ingest.set_defaults(run=_ingest)
    report = actions.add_parser("report", help="Say what got slower, since when, and where")
    add = report.add_argument
    add("--since", metavar="DATE", type=datetime.date.fromisoformat, help="As 2026-01-31, in UTC")
    add("--by", choices=["day", "hour", "minute"], help="The periods (the longest that fits 3)")
    add("--min-change", metavar="PERCENT", type=_percent, default=0.1, help="Ignore less (10)")
    add("--top", metavar="N", type=_count, help="Findings of each sort (10; with --json, all)")
    add("--html", metavar="FILE", type=Path, help="Also write a page with plots")
    report.set_defaults(run=_report)
    for action in (ingest, report):
        action.add_argument("lake", metavar="LAKE", help="A folder, or a URI such as s3://b/lake")
        action.add_argument("--spark", metavar="URL", help="Work on this Spark cluster")
        action.add_argument("--json", action="store_true", help="Print JSON")
    return parser


def _sql(flags: argparse.Namespace) -> None:
    from . import sql

    sql.run(flags.input, flags.query, flags.format)


def _ingest(flags: argparse.Namespace) -> None:
    from . import ingest

    outcome = ingest.ingest(flags.captures, flags.lake, flags.model, flags.spark)
    print(json.dumps(outcome.as_json(), indent=1) if flags.json else outcome.as_text())
    if outcome.added + outcome.present == 0:
        raise Error("no capture could be read")


def _report(flags: argparse.Namespace) -> None:
    from . import page, report, text

    top = flags.top or (None if flags.json else 10)
    answers = report.ask(flags.lake, flags.spark, flags.since, flags.by, flags.min_change, top)
    if flags.html:
        flags.html.write_text(page.render(answers), encoding="utf-8")
    print(json.dumps(answers, indent=1) if flags.json else text.render(answers))


def main(arguments: list[str]) -> int:
    flags = _parser().parse_args(arguments)
    try:
        flags.run(flags)
        sys.stdout.flush()
    except ModuleNotFoundError as error:
        if error.name not in _EXTRAS:
            raise
        terminal.complain(
            f"this needs {error.name}: run `{sys.executable} -m pip install {error.name}`, "
            f"or install aclprof with its extra [{_EXTRAS[error.name]}]"
        )
    except BrokenPipeError:
        os._exit(128 + signal.SIGPIPE)
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except (Error, OSError) as error:
        terminal.complain(str(error))
    else:
        return 0
    return 1
