"""What `aclprof diff` finds, and what it lets pass."""

import csv
import os
import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from raw_capture import RawCapture
from scenes import MS, US, serving

GRADIENT = "aclnnFlashAttentionScoreGrad_FlashAttentionScoreGrad_FlashAttentionScoreGrad"


def names(changes):
    return [change["name"] for change in changes]


def test_language_model_replay(aclprof, as_json, serve, shared):
    """In real time. A step takes 810 ms, beside which even a busy host's delays are small."""
    model = shared / "data/workloads/llm/kernel_details.csv"
    runs = [
        {"ACLSIM_SEED": "1"},
        {"ACLSIM_SEED": "2"},
        {"ACLSIM_SEED": "3", "ACLSIM_SLOW_OP": f"{GRADIENT}=1.2", "stall_us": 100_000},
    ]
    with ThreadPoolExecutor() as pool:
        base, same, worse = pool.map(
            lambda run: serve(model, 11, ACLSIM_JITTER="0.05", **run), runs
        )

    stall, operator, *_ = as_json("diff", base, worse)["changes"]
    assert (stall["kind"], stall["name"]) == ("idle_in_range", "fetch_input")
    assert 99 * MS < stall["after_ns"] - stall["before_ns"] < 150 * MS
    assert (operator["name"], operator["verdict"]) == (GRADIENT, "changed")
    assert operator["after_ns"] / operator["before_ns"] == pytest.approx(1.2, abs=0.02)
    aclprof("diff", base, worse, "--fail-above", "5%", status=3)
    assert "No change." in aclprof("diff", base, same, "--fail-above", "0%").stdout


def test_changes_are_ranked_by_share(aclprof, as_json, tmp_path):
    before = serving(tmp_path / "a", jitter=0.05, seed=1)
    after = serving(tmp_path / "b", 90, range(100), attention=720, jitter=0.05, seed=2)
    diff = as_json("diff", before, after)
    assert diff["per_step"] and names(diff["changes"]) == ["fetch", "attention"]
    assert [c["share"] for c in diff["changes"]] == pytest.approx(
        [5 / 5.12, 0.12 / 5.12], abs=0.003
    )
    assert diff["before"]["time_ns"] == pytest.approx(1120 * US, rel=0.01)
    assert [step["verdict"] for step in diff["steps"]] == ["changed", "changed"]
    assert "slower" in aclprof("diff", before, after, "--fail-above", "400%", status=3).stderr
    aclprof("diff", before, after, "--fail-above", "500%")
    aclprof("diff", after, before, "--fail-above", "0%")
    assert "such as 5%" in aclprof("diff", before, after, "--fail-above", "5", status=2).stderr


def test_rank_threads_do_not_share_the_time_of_a_step(as_json, serve, tmp_path):
    (tmp_path / "model").write_text('task { name: "fc" tbe { type: "Add" duration_us: 4000 } }')
    capture = serve(tmp_path / "model", 30, devices=4)
    diff = as_json("diff", capture, capture, "--step-range", "req*")
    assert diff["before"]["steps"] == 120 and diff["before"]["time_ns"] > 4 * MS


def test_a_side_has_several_paths(aclprof, as_json, tmp_path):
    a, b, c = (serving(tmp_path / name, attention=900 if name == "c" else 600) for name in "abc")
    diff = as_json("diff", a, b, "--vs", c)
    assert (diff["before"]["steps"], diff["after"]["steps"]) == (80, 40)
    assert names(diff["changes"]) == ["attention"]
    assert "--vs" in aclprof("diff", a, b, c, status=2).stderr


def test_jitter_is_no_change(as_json, tmp_path):
    runs = [serving(tmp_path / str(seed), 12, jitter=0.2, seed=seed) for seed in range(8)]
    diffs = [as_json("diff", runs[0], other) for other in runs[1:]]
    assert not any(diff["changed"] for diff in diffs)
    assert any(diff["noise"] for diff in diffs)


def test_a_capture_equals_its_own_tables(aclprof, as_json, tmp_path):
    capture = serving(tmp_path / "in", jitter=0.05)
    aclprof("export", capture, "-f", "csv", "-o", tmp_path / "out")
    for pattern, per_step in (("op_summary_*.csv", False), ("kernel_details.csv", True)):
        (table,) = (tmp_path / "out").glob(pattern)
        diff = as_json("diff", table, capture)
        assert (diff["changed"], diff["per_step"]) == (False, per_step)


def test_unlike_steps_are_not_compared(as_json, serve, tmp_path):
    """The same kernels, in steps of one execution of a model, and in marked steps of five."""
    (tmp_path / "model").write_text('task { name: "fc" tbe { type: "Add" duration_us: 100 } }')
    marked = RawCapture()
    for call in range(40):
        marked.kernel(b"fc", (call + 1) * MS, 100 * US)
        if call % 5 == 0:
            marked.step(call // 5, (call + 1) * MS - US, (call + 6) * MS - 2 * US)
    executions = serve(tmp_path / "model", 40, ACLSIM_PACE="0")
    diff = as_json("diff", executions, marked.write(tmp_path / "PROF_1"))
    assert not diff["per_step"] and "fc" not in names(diff["changes"])


def rewrite(source, target, factor, **dialect):
    rows = list(csv.DictReader(source.read_text().splitlines()))
    for row in rows:
        row["Duration(us)"] = f"{float(row['Duration(us)']) * factor(row):.3f}"
    random.Random(1).shuffle(rows)
    with target.open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0], **dialect)
        writer.writeheader()
        writer.writerows(rows)
    return target


def test_tables_of_one_step_are_compared_call_by_call(as_json, shared, tmp_path):
    table = shared / "data/workloads/llm/kernel_details.csv"
    chance = random.Random(5)
    same = rewrite(table, tmp_path / "a.csv", lambda _: chance.uniform(0.95, 1.05), delimiter=";")
    assert not as_json("diff", table, same)["changed"]
    # Its calls range from 1 us to 2.5 ms, so only pairing them shows a fifth more.
    add = "aclnnAdd_AddAiCore_Add"
    worse = rewrite(table, tmp_path / "b.csv", lambda row: 1.2 if row["Name"] == add else 1)
    (change,) = as_json("diff", same, worse)["changes"]
    assert (change["name"], change["verdict"]) == (add, "changed")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no Duration(us) column"),
        ("Name,Start Time(us),Duration(us)\n", "no rows"),
        ("Name,Start Time(us),Duration(us)\nadd,1,fast\n", 'row 1: Duration(us) is "fast"'),
        ("Name,Start Time(us),Duration(us)\nadd,1,-2\n", "negative"),
    ],
)
def test_bad_tables_are_named(aclprof, tmp_path, content, message):
    path = tmp_path / "bad.csv"
    path.write_text(content)
    said = aclprof("diff", path, path, status=1).stderr
    assert message in said and "bad.csv" in said


@pytest.mark.parametrize("steps", [1, 8])
def test_many_small_operators_add_up(aclprof, as_json, tmp_path, steps):
    def table(name, factor, seed):
        chance, now = random.Random(seed), 0
        lines = ["Step Id,Name,Start Time(us),Duration(us)"]
        for row in range(steps * 2000):
            duration = 10 * factor * chance.uniform(0.97, 1.03)
            lines.append(f"{row // 2000},layer{row % 2000},{now:.3f},{duration:.3f}")
            now += duration + 1
        (tmp_path / name).write_text("\n".join(lines))
        return tmp_path / name

    base, same, worse = table("a", 1, 1), table("b", 1, 2), table("c", 1.08, 3)
    assert not as_json("diff", base, same)["changed"]
    (change,) = as_json("diff", base, worse)["changes"]
    assert change["name"] == "(all the rest)"
    assert change["after_ns"] - change["before_ns"] == pytest.approx(1600 * US, rel=0.03)
    aclprof("diff", base, worse, "--fail-above", "5%", status=3)


def test_a_wider_model_is_not_taken_for_another_mix_of_work(as_json, build, tmp_path):
    program = """if True:
        import sys, aclprof
        from aclprof import sim
        sim.set_device(0)
        width = int(sys.argv[2])
        kernels = {
            name: sim.Kernel("matmul", rows * width**2 / 4096, inputs=[(rows, width), [width] * 2])
            for name, rows in (("prefill", 64), ("decode", 8))
        }
        with aclprof.profile(sys.argv[1]):
            for name in ["prefill", "decode", "decode"] * 30:
                with aclprof.step(name):
                    kernels[name].launch()
                    sim.synchronize()
    """
    variables = os.environ | {"PYTHONPATH": str(build / "python")}
    for width in ("128", "512"):
        command = [sys.executable, "-c", program, tmp_path / width, width]
        subprocess.run(command, env=variables, check=True)
    diff = as_json("diff", tmp_path / "128", tmp_path / "512")
    assert diff["changes"][0]["name"] == "matmul" and not diff["like_for_like"]


def test_the_summary_tells_what_counts_from_what_is_noise(as_json, tmp_path):
    """A burst of stalls is too brief to count, and outweighs the operator that does."""
    before = serving(tmp_path / "a", stalled=range(1, 11))
    diff = as_json("diff", before, serving(tmp_path / "b", attention=656))
    assert names(diff["changes"]) == ["attention"]
    assert diff["after"]["time_ns"] < diff["before"]["time_ns"]
    assert "Without noise, the difference is +" in diff["summary"]
