"""The timeline and the database equal real exports of CANN 8.5 and 9.0, but for these differences.

In the timeline:
- Times differ by up to 2 ns, because the vendor cuts off and we round.
- Process ids, sort indexes and the thread ids of Overlap Analysis change between the vendor's
  releases, so readers go by names. Ours are those of its current source.
- A lane without slices is left out, since lanes are written as their first slice arrives.
- We number calls as they end, and the vendor in the order of its files, so connection ids differ. A
  task without a call has 0, where the vendor has -1 or an unused number.
- A kernel that a program launches itself has an arrow. The vendor writes only the arrow's end.
- A copy that an aclnn operator makes is connected to aclrtMemcpyAsync, which made it, and not to
  the operator's call around that.
- EVENT_WAIT has an arrow, as in the vendor's current source but not in CANN 8.5.
- AI Core Freq has one point fewer if the last change preceded the capture. The vendor repeats that
  value at its clock anchor.
- Free ends with the last computation or communication, as in CANN 8.5. CANN 9.0 counts on to the
  last control task, which can be the profiler's own.
- CANN shows its calls at level 0 too, where PyTorch's profiler hides them.
- There is no Python group, which PyTorch's profiler records outside the PROF_* directory.

In the database, also:
- The values of connectionId, globalTaskId and string ids differ. They only join tables.
- A mixed kernel has one row in TASK. The vendor's second row makes sums count it twice.
- TASK_PMU_INFO lacks aiv_mac_* and aiv_mte1_*, pipes that a vector core does not have, and it has
  cube_utilization, which the vendor has only in its CSV.
- blockNum and mixBlockNum are named as in CANN 9.0.
- OVERLAP_ANALYSIS, AICORE_FREQ.dieId and some ENUM_HCCL_ values follow the vendor's current source.
- ENUM_MODULE has only the modules that were sampled.
- hostUid is a hash of the host's name, since not every capture has the vendor's value.
- ENV_VARIABLES and the API types above 50000, which PyTorch's profiler adds, are absent.
"""

import sqlite3
from collections import Counter, defaultdict
from contextlib import closing
from decimal import Decimal

import pytest
from outputs import only, strict_json

NO_CONTEXT = 0xFFFFFFFF
# The vendor cuts off a start and a duration at the nanosecond, and we round a start and an end.
SLACK_NS = 2


@pytest.fixture(scope="module", params=["910b-ascendc", "qwen"])
def name(request):
    return request.param


@pytest.fixture(scope="module")
def folders(aclprof, shared, tmp_path_factory, name):
    """Ours and the vendor's."""
    capture, out = shared / "data/real" / name, tmp_path_factory.mktemp(name)
    aclprof("export", capture, "--format", "json,db", "--out", out)
    return out, capture / "expected"


def assert_same(ours, theirs):
    """Takes lists of (times in nanoseconds, everything else), in any order."""

    def by_rest(entries):
        groups = defaultdict(list)
        for times, rest in entries:
            groups[repr(rest)].append(times)
        return {rest: sorted(times) for rest, times in groups.items()}

    ours, theirs = by_rest(ours), by_rest(theirs)
    assert theirs
    assert {r: len(t) for r, t in ours.items()} == {r: len(t) for r, t in theirs.items()}
    for rest, all_times in theirs.items():
        for got, expected in zip(ours[rest], all_times, strict=True):
            assert all(abs(a - b) <= SLACK_NS for a, b in zip(got, expected, strict=True)), rest


class Timeline:
    """Events by the names of their groups and lanes, since the numbers of both vary."""

    def __init__(self, folder):
        events = strict_json(only(folder, "*.json"))
        metadata = [e for e in events if e["ph"] == "M"]
        # PyTorch's profiler leaves the group of CANN unnamed at level 0.
        groups = defaultdict(lambda: "CANN")
        groups |= {e["pid"]: e["args"]["name"] for e in metadata if e["name"] == "process_name"}
        lanes = {
            (e["pid"], e["tid"]): e["args"]["name"] for e in metadata if e["name"] == "thread_name"
        }
        self.labels = {
            groups[e["pid"]]: e["args"]["labels"] for e in metadata if e["name"] == "process_labels"
        }
        self.events = [
            e | {"group": groups[e["pid"]], "lane": lanes.get((e["pid"], e["tid"]))}
            for e in events
            if e["ph"] != "M"
        ]
        for event in self.events:
            event["ns"] = Decimal(event["ts"]) * 1000

    def group(self, name):
        return [
            (
                (e["ns"], e.get("dur", 0) * 1000),
                (e["ph"], e["lane"], e["name"], self._arguments(e)),
            )
            for e in self.events
            if e["group"] == name and e["ph"] in "XC"
        ]

    @staticmethod
    def _arguments(event):
        # Each program counts the calls in its own order. The arrows show what the ids connect.
        return sorted((event.get("args", {}) | {"connection_id": None}).items())

    def flows(self, phase):
        return [e for e in self.events if e["ph"] == phase]

    def arrows(self):
        """By the task at their end: its name, its arrow's end, and the start if there is one."""
        starts = {e["id"]: e for e in self.flows("s")}
        ends = {(e["lane"], e["id"]): e for e in self.flows("f")}
        arrows = {}
        for task in self.events:
            if task["group"] == "Ascend Hardware" and task["ph"] == "X":
                flow = str(task["args"]["connection_id"] << 32)
                if end := ends.pop((task["lane"], flow), None):
                    key = task["lane"], task["args"]["Task Id"]
                    arrows[key] = task["name"], end, starts.get(flow)
        assert not ends
        return arrows


@pytest.fixture(scope="module")
def timelines(folders):
    return [Timeline(folder) for folder in folders]


def test_groups_and_their_labels(timelines):
    ours, theirs = timelines
    assert ours.labels == theirs.labels


def test_streams(timelines):
    assert_same(*(timeline.group("Ascend Hardware") for timeline in timelines))


def without_the_repeated_frequency(points, name):
    """The vendor moves a change from before the capture to the clock's anchor, after the start."""
    if name == "qwen":
        return points
    start, repeated, end = sorted(points, key=lambda point: point[0])
    assert repeated[1] == start[1]
    return [start, end]


def test_frequency_lane(timelines, name):
    ours, theirs = (timeline.group("AI Core Freq") for timeline in timelines)
    assert_same(ours, without_the_repeated_frequency(theirs, name))


def test_calls(timelines, name):
    ours, theirs = (timeline.group("CANN") for timeline in timelines)
    if name == "qwen":  # PyTorch's profiler hides the calls at level 0, but its database has them.
        assert (len(ours), theirs) == (15319, [])
    else:
        assert_same(ours, theirs)


def test_overlap_lanes(timelines, name):
    ours, theirs = (timeline.group("Overlap Analysis") for timeline in timelines)
    if name == "910b-ascendc":  # CANN 9.0 counts on to the last control task.
        last = max(theirs, key=lambda entry: entry[0])
        assert last[1][1] == "Free"
        theirs.remove(last)
    assert_same(ours, theirs)


def test_arrows(timelines, name):
    ours, theirs = (timeline.arrows() for timeline in timelines)
    assert len(timelines[0].flows("s")) == len(ours)
    assert all(start for _, _, start in ours.values())
    extra = Counter(ours[key][0] for key in ours.keys() - theirs.keys())
    assert extra == {"910b-ascendc": {}, "qwen": {"EVENT_WAIT": 72}}[name]
    for key, (task, end, start) in theirs.items():
        _, our_end, our_start = ours[key]
        assert abs(our_end["ns"] - end["ns"]) <= SLACK_NS
        assert (our_end["cat"], our_end["bp"]) == (end["cat"], end["bp"])
        if task == "mul_kernel":  # The program launched it itself.
            assert start is None
        elif task == "MEMCPY_ASYNC":  # From the operator's call around the copy's.
            assert our_start["lane"] == start["lane"] and our_start["ns"] > start["ns"]
        else:
            assert (our_start["lane"], our_start["ns"]) == (start["lane"], start["ns"])


class Database:
    def __init__(self, folder):
        (path,) = (p for p in folder.glob("*.db") if p.name != "analysis.db")
        self.columns, self.tables = {}, {}
        with closing(sqlite3.connect(f"{path.as_uri()}?immutable=1", uri=True)) as db:
            entries = db.execute("SELECT type, name, sql FROM sqlite_master").fetchall()
            self.indexes = {sql.replace(" ", "") for kind, _, sql in entries if kind == "index"}
            for table in (name for kind, name, _ in entries if kind == "table"):
                # CANN 9.0 renamed these, and we follow it.
                self.columns[table] = [
                    (name.replace("lockDim", "lockNum"), kind, key)
                    for _, name, kind, _, _, key in db.execute(f"PRAGMA table_info({table})")
                ]
                names = [column[0] for column in self.columns[table]]
                rows = db.execute(f"SELECT * FROM {table}")
                self.tables[table] = [dict(zip(names, row, strict=True)) for row in rows]
        self.strings = {row["id"]: row["value"] for row in self.tables["STRING_IDS"]}
        self.task_keys = {
            row["globalTaskId"]: (row["streamId"], row["taskId"], row["contextId"])
            for row in self.tables["TASK"]
        }

    def entries(self, table, texts=(), without=()):
        """The rows for assert_same, with what each id stands for in its place."""
        calls = {row["connectionId"]: row["startNs"] for row in self.tables["CANN_API"]}
        meanings = dict.fromkeys(texts, self.strings.get)
        meanings |= {"globalTaskId": self.task_keys.get, "connectionId": calls.get}
        return [
            (
                [value for column, value in row.items() if column.endswith("Ns")],
                {
                    column: meanings[column](value) if column in meanings else value
                    for column, value in row.items()
                    if not column.endswith("Ns") and column not in without
                },
            )
            for row in self.tables[table]
        ]


@pytest.fixture(scope="module")
def databases(folders):
    return [Database(folder) for folder in folders]


def test_tables_columns_and_indexes(databases):
    ours, theirs = databases
    assert theirs.columns.keys() - ours.columns.keys() == {"ENUM_MODULE"}
    later = {"OVERLAP_ANALYSIS", "ENUM_OVERLAP_ANALYSIS_TYPE"}
    assert ours.columns.keys() - theirs.columns.keys() == later
    for table in ours.columns.keys() - later:
        added = [("dieId", "INTEGER", 0)] if table == "AICORE_FREQ" else []
        assert ours.columns[table] == theirs.columns[table] + added
    assert ours.indexes == theirs.indexes


@pytest.mark.parametrize(
    ("table", "texts", "without"),
    [
        ("CANN_API", ["name"], []),
        ("SESSION_TIME_INFO", [], []),
        ("NPU_INFO", [], []),
        ("RANK_DEVICE_MAP", [], []),
        ("HOST_INFO", [], ["hostUid"]),
    ],
)
def test_table(databases, table, texts, without):
    assert_same(*(db.entries(table, texts, without) for db in databases))


def test_frequencies(databases, name):
    ours, theirs = (db.entries("AICORE_FREQ", without=["dieId"]) for db in databases)
    assert_same(ours, without_the_repeated_frequency(theirs, name))


def test_operators(databases):
    numbers = {"globalTaskId", "blockNum", "mixBlockNum"}
    texts = {column[0] for column in databases[1].columns["COMPUTE_TASK_INFO"]} - numbers
    assert_same(*(db.entries("COMPUTE_TASK_INFO", texts) for db in databases))


def test_tasks(databases, name):
    ours, theirs = (db.entries("TASK", ["taskType"]) for db in databases)
    for db, tasks, caller in zip(
        databases, (ours, theirs), ("aclrtMemcpyAsync", "aclnn"), strict=True
    ):
        calls = {row["startNs"]: db.strings[row["name"]] for row in db.tables["CANN_API"]}
        for _, task in tasks:
            if task["taskType"] == "MEMCPY_ASYNC":
                assert calls[task.pop("connectionId")].startswith(caller)
    # The vendor has a mixed kernel twice: as its context 0, and as the task around that.
    around = {(*key[:2], NO_CONTEXT) for key in databases[1].task_keys.values() if key[2] == 0}
    assert len(around) == {"910b-ascendc": 0, "qwen": 219}[name]
    assert_same(ours, [entry for entry in theirs if entry[1]["globalTaskId"] not in around])


def test_metrics(databases, name):
    if name == "qwen":
        assert not any("TASK_PMU_INFO" in db.tables for db in databases)
        return
    ours, theirs = (
        {
            (r["globalTaskId"], r["name"]): r["value"]
            for _, r in db.entries("TASK_PMU_INFO", ["name"])
        }
        for db in databases
    )
    assert Counter(metric for _, metric in ours.keys() - theirs.keys()) == {"cube_utilization": 700}
    absent_pipes = {"aiv_mac_time", "aiv_mac_ratio", "aiv_mte1_time", "aiv_mte1_ratio"}
    for key, value in theirs.items():
        if key[1] in absent_pipes:
            assert value == 0 and key not in ours
        else:
            assert ours[key] == pytest.approx(value, rel=1e-12)


def test_enumerations_and_version(databases):
    ours, theirs = (
        {
            t: {tuple(r.values()) for r in db.tables[t]}
            for t in db.tables
            if t.startswith(("ENUM_", "META_"))
        }
        for db in databases
    )
    pytorchs = {50001, 50002, 50003, 50004, "ENV_VARIABLES"}
    later = {"UB", "UBoE", "ROCE", "HIF8", "FP8E4M3", "FP8E5M2", "FP8E8M0"}
    for table in ours.keys() & theirs.keys():
        assert {key for key, _ in theirs[table] - ours[table]} <= pytorchs, table
        assert {value for _, value in ours[table] - theirs[table]} <= later, table
