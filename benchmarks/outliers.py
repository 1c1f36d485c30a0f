"""Plants faults in the example server, and scores the report's `steps.outliers` against them.

Run it through scripts/score-outliers. docs/reference/serving.md gives the rules and the figures.
"""

import argparse
import json
import subprocess
import tempfile
from collections import Counter, defaultdict
from functools import partial
from pathlib import Path
from typing import Any

import server
from faulty_rank import CAUSES, FaultyRank, possible_kinds

Row = dict[str, Any]


def counts(fault: Row) -> bool:
    """Whether it adds at least 2 ms and 20% to its step."""
    return bool(fault["added_ns"] >= max(2e6, 0.2 * (fault["ns"] - fault["added_ns"])))


def is_right(fault: Row, cause: Row) -> bool:
    if (cause["state"] or cause["kind"]) != CAUSES[fault["kind"]]:
        return False
    if fault["kind"] == "slow_operator":
        return bool(cause["name"] == fault["operator"])
    # Its own code and its own waits are also placed.
    own = cause["state"] in ("busy", "blocked")
    return not own or cause["name"] == {"between": ""}.get(fault["place"], fault["place"])


def machine_stalled(logs: list[list[Row]], outlier: Row) -> bool:
    """Whether the ranks waited for a CPU for half of its excess, in it or just before."""
    last = outlier["index"] - 1
    first = max(last - 2, 0)
    waited_ns = sum(log[last]["waited_ns"] - log[first]["waited_ns"] for log in logs)
    return bool(2 * waited_ns >= outlier["excess_ns"])


class Score:
    def __init__(self, verbose: bool) -> None:
        self.verbose = verbose
        self.by_kind: dict[str, Counter[str]] = defaultdict(Counter)
        self.alarms: Counter[str] = Counter()

    def note(self, what: str, fault: Row | None, outlier: Row | None) -> None:
        if self.verbose:
            causes = [(c["phrase"], c["excess_ns"]) for c in outlier["excess"]] if outlier else []
            print(what, fault, outlier and (outlier["index"], outlier["rank"]), causes[:3])

    def add(self, logs: list[list[Row]], outliers: list[Row]) -> None:
        faults: dict[int, Row] = {
            number: row | {"rank": rank, "step": number}
            for rank, log in enumerate(logs)
            for number, row in enumerate(log, 1)
            if "kind" in row
        }
        found: dict[int, Row] = {}
        for outlier in outliers:
            # A rank that is late at the end of a step makes the others slow in the next.
            number = next((n for n in (outlier["index"], outlier["index"] - 1) if n in faults), 0)
            if number and number not in found:
                found[number] = outlier
                self.alarms["true"] += 1
            elif machine_stalled(logs, outlier):
                self.alarms["machine"] += 1
            else:
                self.alarms["false"] += 1
                self.note("false alarm", faults.get(number), outlier)
        for number, fault in faults.items():
            if not counts(fault):
                continue
            tally, hit = self.by_kind[fault["kind"]], found.get(number)
            right = hit is not None and is_right(fault, hit["excess"][0])
            tally.update(planted=1, found=hit is not None, right=right)
            tally.update(rank=hit is not None and hit["rank"] == fault["rank"])
            if not right:
                self.note("wrong cause" if hit else "missed", fault, hit)

    def print(self) -> None:
        total = sum(self.by_kind.values(), Counter[str]())
        print("| Fault | Planted | Found | First cause right | Rank right |\n|---|---|---|---|---|")
        for kind, tally in [*sorted(self.by_kind.items()), ("all", total)]:
            print(
                f"| {kind} |", *(f"{tally[key]} |" for key in ("planted", "found", "right", "rank"))
            )
        true, false = self.alarms["true"], self.alarms["false"]
        print(
            f"Recall {total['found'] / total['planted']:.1%}, precision {true / (true + false):.1%}"
            f" (false alarms: {false}; the machine's own stalls: {self.alarms['machine']}),"
            f" first cause right in {total['right'] / total['planted']:.1%}.\n"
        )


def run(
    command: Path, seed: int, declares: bool, ranks: int, out: Path
) -> tuple[list[list[Row]], list[Row]]:
    out.mkdir(parents=True)
    make = partial(FaultyRank, seed, possible_kinds(), declares, out)
    server.serve(out, server.make_load(200, rate=12, seed=seed), ranks, make)
    captures = [str(capture) for capture in out.glob("PROF_*")]
    flags = [] if declares else ["--step-range", "engine_step"]
    text = subprocess.run(
        [command, "report", *captures, "--json", *flags], check=True, capture_output=True
    ).stdout
    report = json.loads(text)
    if report["losses"]:
        raise SystemExit(f"records were lost: {report['losses']}")
    logs = [json.loads((out / f"rank{rank}.json").read_text()) for rank in range(ranks)]
    return logs, report["steps"]["outliers"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--seeds", type=int, nargs="+", default=[1001, 1002, 1003, 1004])
    parser.add_argument("--ranks", type=int, default=2)
    parser.add_argument("--keep", type=Path, help="a new folder for the captures and the logs")
    parser.add_argument("--verbose", action="store_true", help="print each mistake")
    flags = parser.parse_args()
    print("Model-made faults, on a SIMULATED device.\n")
    with tempfile.TemporaryDirectory() as scratch:
        for title, declares in (("step ranges only", False), ("declared loads", True)):
            print(f"With {title}:")
            score = Score(flags.verbose)
            for seed in flags.seeds:
                out = (flags.keep or Path(scratch)) / f"{title.split()[0]}-{seed}"
                score.add(*run(flags.build / "bin/aclprof", seed, declares, flags.ranks, out))
            score.print()


if __name__ == "__main__":
    main()
