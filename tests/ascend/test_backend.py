"""The Ascend backend, against the stand-ins under CANN's sonames. client.c explains the scripts."""

import platform
import re
from collections import Counter
from pathlib import Path

import pytest

API, TIME, METRICS, AICPU, HCCL, MARKS = 0x1, 0x2, 0x4, 0x8, 0x20, 0x80
ALREADY_RUN, FAILURE = 100042, 500005
INIT, START, STOP, FINALIZE = "0123"
TASK_TIME_SWITCHES = "0x8000000084000842"
CHIPS = {
    "910B": {},
    "910B-expanded": {"ACLSIM_ID_MODE": "expanded"},
    "310P": {"ACLSIM_CHIP": "310P"},
    "910A": {"ACLSIM_CHIP": "910A"},
    "310B": {"ACLSIM_CHIP": "310B"},
    "950": {"ACLSIM_CHIP": "950", "ACLSIM_FIRST_TASK_ID": str(2**32 - 20)},
}


def model(runs, device=0):
    ops = [("conv", "Conv2D", 30), ("relu", "Relu", 10), ("attention", "Attention", 40)]
    return Counter({(*op, device): runs for op in [*ops, ("topk", "TopK", 20)]})


def adds(name, count, device=0):
    return Counter({(name, "Add", 5, device): count})


def only_error(run):
    ((verb, code, text),) = run.errors
    return verb, code, text


def assert_clean(run):
    assert (run.errors, run.stderr, run.printed("loss")) == ([], "", [])
    for capture in range(len(run.captures)):
        assert run.export(capture) == ""


# ---- The whole path ----

# The static model is loaded before profiling starts.
BEFORE = "init set:0 stream model"
WORK = "run:3 eager:add:7 graph:replayed:2 run:4"
WORK_DONE = model(3) + adds("add", 7) + adds("replayed", 8)


@pytest.mark.parametrize("chip", CHIPS)
def test_a_capture_names_static_captured_and_eager_work(client, cann, chip):
    run = client(cann, f"{BEFORE} start:{TIME | METRICS} {WORK} stop losses", **CHIPS[chip])
    assert_clean(run)
    assert run.captured() == WORK_DONE
    cycles = "aic_total_cycles" if chip.startswith(("910B", "950")) else "total_cycles"
    assert all(int(r[cycles]) > 0 for r in run.table("op_summary") if r["Op Name"] == "conv")


@pytest.mark.parametrize("chip", CHIPS)
def test_a_subscription_names_static_captured_and_eager_work(client, cann, chip):
    run = client(cann, f"{BEFORE} subscribe:0 {WORK} unsubscribe:0 losses", **CHIPS[chip])
    assert_clean(run)
    assert run.subscribed == WORK_DONE


@pytest.mark.parametrize("chip", CHIPS)
def test_names_hold_while_task_ids_start_over(client, cann, chip):
    script = f"init set:0 start:{TIME} eager:before:30 eager:after:30 stop"
    run = client(cann, script, **({"ACLSIM_FIRST_TASK_ID": 65510} | CHIPS[chip]))
    assert_clean(run)
    assert [r["Op Name"] for r in run.table("op_summary")] == ["before"] * 30 + ["after"] * 30


@pytest.mark.parametrize(
    "start", [f"start_elsewhere:{TIME}:1", f"set:0 start:{TIME}:1 set:1"], ids=["none", "another"]
)
def test_graphs_are_named_whatever_context_the_starting_thread_has(client, cann, start):
    script = f"init set:1 stream graph:replayed:2 {start} run:3 stop"
    run = client(
        cann, script, ACLSIM_CANN="8.5" if cann == "8.5" else "9.0", ASCEND_RT_VISIBLE_DEVICES="3,5"
    )
    assert_clean(run)
    assert run.captured() == adds("replayed", 6, device=5)


def test_a_model_can_be_subscribed_again_and_then_captured(client, cann):
    once = "subscribe run:2 eager:other unsubscribe run"
    run = client(cann, f"init set:0 model {once} {once} start:{TIME} run stop")
    assert_clean(run)
    assert (run.subscribed, run.captured()) == (model(4), model(1))


def test_a_producer_that_binds_by_dlsym_is_heard(client, cann):
    # It registers during the first capture, and is there already for the second.
    capture = f"start:{API | TIME | HCCL} hccl:4096 hccl:4096 stop"
    run = client(cann, f"init set:0 {capture} {capture}")
    assert_clean(run)
    for i in range(2):
        assert [r["OP Type"] for r in run.table("op_summary", i)] == ["hcom_allReduce_"] * 2
        calls = {r["API Name"]: r["Count"] for r in run.table("api_statistic", i)}
        assert calls["HcclAllReduce"] == "2"


def test_a_collective_of_that_producer_reaches_a_subscriber(client, cann):
    script = f"init set:0 start:{API | TIME} subscribe:0 hccl:4096 unsubscribe:0 stop"
    run = client(cann, script, ACLPROF_SUBSCRIBE_DURING_CAPTURE="on")
    assert [name for name, *_ in run.printed("op")] == ["hcom_allReduce_"]


def test_ai_cpu_details_come_in_every_capture_and_after_a_reset(client, cann):
    capture = f"start:{TIME | AICPU} run stop"
    run = client(cann, f"init set:0 model {capture} {capture} reset:0 set:0 model {capture}")
    assert_clean(run)
    assert [[r["Node"] for r in run.table("aicpu", i)] for i in range(3)] == [["topk"]] * 3


def test_a_collective_that_the_ai_cpu_unfolds_needs_only_task_time(client, cann, tmp_path):
    (tmp_path / "mc2.pbtxt").write_text(
        """task { name: "AllgatherMatmulAicpu"
                  hccl { collective: ALL_GATHER devices: [0] count: 96 on_aicpu: true } }"""
    )
    run = client(cann, f"init set:0 model:mc2.pbtxt start:{TIME} run stop")
    assert_clean(run)
    assert "COMMUNICATION" in [r["Task Type"] for r in run.table("op_summary")]


def test_counters_of_plain_kernels_do_not_crowd_the_drivers_ring(client):
    # The ring holds 32,736 records, and here nothing leaves it before the stop.
    script = f"init set:0 start:{TIME | METRICS} eager:add:7000 stop"
    run = client("9", script, ACLSIM_FAULTS="data_at_stop")
    assert_clean(run)
    assert sum(r["aic_total_cycles"] != "N/A" for r in run.table("op_summary")) == 7000


@pytest.mark.parametrize(("chip", "mhz"), [("910B", 1800), ("310P", 1060)])
def test_the_frequency_is_collected_with_the_counters(client, chip, mhz):
    run = client("9", f"init set:0 start:{TIME | METRICS} eager:add stop", **CHIPS[chip])
    assert set(run.query("SELECT freq FROM AICORE_FREQ")) == {(mhz,)}


def test_ai_cpu_details_survive_a_run_shorter_than_the_wait_for_their_channel(client, cann):
    run = client(cann, f"init start:{TIME | AICPU} set:0 model run stop")
    assert_clean(run)
    assert [r["Node"] for r in run.table("aicpu")] == ["topk"]


@pytest.mark.parametrize("chip", CHIPS)
def test_steps_and_marks_are_timed_on_their_stream(client, cann, chip):
    steps = "begin eager:a:4 end mark:between begin eager:b:2 end"
    run = client(cann, f"init set:0 stream start:{TIME | MARKS} {steps} stop", **CHIPS[chip])
    assert_clean(run)
    starts = [float(r["Task Start Time(us)"]) for r in run.table("op_summary")]
    first, second = run.table("step_trace")
    (mark,) = run.table("msprof_tx")
    assert mark["message"] == "between"
    ends = [float(step["Iteration End(us)"]) for step in (first, second)]
    assert starts[3] < ends[0] < float(mark["Device Start_time(us)"]) < starts[4] < ends[1]


def test_producers_get_the_vendors_commands(client, cann):
    run = client(cann, f"init set:0 set:2 listen start:{TIME}:0:2 set:0 set:2 stop")
    assert run.printed("command") == [
        [INIT, "0x0", "0"],
        [START, TASK_TIME_SWITCHES, "0"],
        [INIT, "0x0", "2"],
        [START, TASK_TIME_SWITCHES, "2"],
        [STOP, TASK_TIME_SWITCHES, "0", "2"],
        [FINALIZE, "0x0"],
    ]


# ---- Devices ----


def test_user_ids_follow_the_visible_devices(client, cann):
    work = "set:0 eager:unwatched set:1 eager:add:3"
    script = f"init set:0 set:1 subscribe:1 {work} unsubscribe:1 start:{TIME}:1 {work} stop"
    run = client(cann, f"{script} start:{TIME}:2", ASCEND_RT_VISIBLE_DEVICES="3,5")
    assert run.subscribed == adds("add", 3, device=1)
    assert run.captured() == adds("add", 3, device=5)  # Captures have the driver's ids.
    assert "ASCEND_RT_VISIBLE_DEVICES" in only_error(run)[2]


def test_a_device_that_is_not_open_yet_starts_when_it_opens(client, cann):
    run = client(cann, f"start:{TIME}:1 init set:1 model run:2 stop")
    assert_clean(run)
    assert run.captured() == model(2, device=1)


@pytest.mark.parametrize("chip", CHIPS)
def test_a_device_can_be_reset_and_opened_again_beside_another(client, cann, chip):
    script = (
        f"init set:0 start:{TIME | METRICS}:0:1 eager:steady:2 set:1 model run:2 eager:first:3 "
        "reset:1 set:0 eager:steady:2 set:1 eager:second:5 model run reset:1 reset:0 stop"
    )
    run = client(cann, script, **CHIPS[chip])
    assert_clean(run)
    on_1 = model(3, device=1) + adds("first", 3, device=1) + adds("second", 5, device=1)
    assert run.captured() == adds("steady", 4) + on_1


def test_the_stop_command_also_names_a_device_that_has_closed(client, cann):
    run = client(cann, f"init set:0 set:1 listen start:{TIME}:0:1 reset:1 stop")
    assert run.printed("command")[-2] == [STOP, TASK_TIME_SWITCHES, "0", "1"]


# ---- What drivers do ----


@pytest.mark.parametrize("fault", ["split_reads", "data_at_stop"])
@pytest.mark.parametrize("chip", ["910B", "910A"])
def test_awkward_delivery_loses_nothing(client, cann, fault, chip):
    script = f"{BEFORE} subscribe run:9 unsubscribe start:{TIME | METRICS} {WORK} stop losses"
    run = client(cann, script, ACLSIM_FAULTS=fault, **CHIPS[chip])
    assert_clean(run)
    assert (run.subscribed, run.captured()) == (model(9), WORK_DONE)


def test_a_silent_overrun_is_counted(client, cann):
    work = " ".join(f"eager:op{i}:100" for i in range(3))
    script = f"init set:0 subscribe:0 {work} unsubscribe:0 losses start:{TIME} {work} stop"
    run = client(cann, script, ACLSIM_FAULTS="overrun")
    # Of two 64-byte records a task, the 12,288 bytes after the first 5,120 are those of 40 to 135.
    kept = adds("op0", 40) + adds("op1", 64) + adds("op2", 100)
    assert (run.subscribed, run.captured()) == (kept, kept)
    assert run.printed("loss") == [["tasks_never_seen", "96"]]
    assert re.search(r"\b96 launched tasks", run.export())


def test_unknown_records_are_counted_and_cost_nothing_else(client, cann):
    script = f"{BEFORE} start:{TIME} {WORK} stop"
    run = client(cann, script, ACLSIM_FAULTS="unknown_records")
    assert run.captured() == WORK_DONE
    assert "records of a type that this version does not decode" in run.export()


REFUSALS = {"held_channel": "another process is profiling", "unknown_chip": "unknown chip id 9"}


@pytest.mark.parametrize("fault", REFUSALS)
def test_a_device_that_cannot_be_profiled_fails_the_start(client, cann, fault):
    run = client(cann, f"init set:0 model start:{TIME} run subscribe run", ACLSIM_FAULTS=fault)
    assert [error[:2] for error in run.errors] == [("start", FAILURE), ("subscribe", FAILURE)]
    assert all(REFUSALS[fault] in text for *_, text in run.errors)
    assert run.captures == []


@pytest.mark.parametrize("fault", REFUSALS)
def test_and_fails_the_stop_if_it_opened_later(client, cann, fault):
    run = client(cann, f"init start:{TIME} set:0 eager:add stop", ACLSIM_FAULTS=fault)
    verb, code, text = only_error(run)
    assert (verb, code) == ("stop", FAILURE)
    assert REFUSALS[fault] in text
    assert REFUSALS[fault] in run.export()


def test_a_missing_symbol_is_named(client):
    run = client("missing_symbol", f"init set:0 start:{TIME} eager:add")
    assert re.search(r"libascend_hal\.so lacks prof_channel_poll", only_error(run)[2])


# ---- Loading late ----


def test_dlopen_before_cann_starts_is_as_good_as_linking(client, cann):
    run = client(cann, f"load {BEFORE} start:{TIME} {WORK} stop", "ascend_client_late")
    assert_clean(run)
    assert run.captured() == WORK_DONE


def test_loaded_after_cann_9_it_warns_and_recovers_the_names(client):
    script = f"{BEFORE} load start:{TIME} run:3 stop"
    run = client("9", script, "ascend_client_late")
    assert run.errors == []
    assert "LD_PRELOAD" in run.stderr
    assert "LD_PRELOAD" in run.export()
    assert run.captured() == model(3)


@pytest.mark.parametrize(
    ("script", "verb"),
    [("init set:0 load start:2", "start"), ("init load start:2 set:0 eager:add stop", "stop")],
)
def test_loaded_after_cann_8_5_it_fails_and_names_the_cure(client, script, verb):
    error = only_error(client("8.5", script, "ascend_client_late"))
    assert error[:2] == (verb, FAILURE)
    assert "after aclInit" in error[2]
    assert "LD_PRELOAD" in error[2]


# ---- Beside CANN's own profiler ----


@pytest.mark.parametrize(
    ("variable", "value"), [("PROFILER_SAMPLECONFIG", "{}"), ("PROFILING_MODE", "true")]
)
def test_it_refuses_when_a_variable_has_switched_that_on(client, cann, variable, value):
    run = client(cann, f"init set:0 model start:{TIME} subscribe run", **{variable: value})
    assert [error[:2] for error in run.errors] == [(v, ALREADY_RUN) for v in ("start", "subscribe")]
    assert all(variable in text for *_, text in run.errors)


def test_it_attaches_once_the_variable_is_gone(client):
    script = f"init set:0 unset:PROFILING_MODE start:{TIME} eager:add stop"
    assert client("9", script, PROFILING_MODE="true").captured() == adds("add", 1)


def test_it_refuses_until_that_profiler_has_finished(client, cann):
    other = f"command:{INIT} command:{START}:0x802"
    done = f"command:{STOP}:0x802 command:{FINALIZE}"
    run = client(cann, f"init set:0 {other} start:{TIME} {done} start:{TIME} eager:add:2 stop")
    verb, code, text = only_error(run)
    assert (verb, code) == ("start", ALREADY_RUN)
    assert "CANN's own profiler is on" in text
    assert run.captured() == adds("add", 2)


@pytest.mark.parametrize("before", ["", "model"], ids=["at_once", "after_a_timestamp"])
def test_that_profiler_keeps_its_clock(client, before):
    clocks = Path("/sys/devices/system/clocksource/clocksource0/available_clocksource")
    if (
        before
        and platform.machine() == "x86_64"
        and clocks.exists()
        and "tsc" not in clocks.read_text().split()
    ):
        pytest.skip("aclprof asks for nanoseconds at once where the CPU counter is unsteady")
    assert client("9", f"init set:0 {before} command:{INIT} unit").printed("unit") == [["ticks"]]


# ---- Beside mspti ----

MSPTI, TORCH = "call:libmspti.so", "call:libtorch_npu.so"
MSPTI_START, MSPTI_STOP = f"{MSPTI}:MsptiStandinStart", f"{MSPTI}:MsptiStandinStop"
TORCH_ASKS = f"{TORCH}:TorchStandinAskMspti"


def results(run):
    return [int(value) for (value,) in run.printed("result")]


def test_mspti_that_is_only_loaded_is_no_profiler(client, cann):
    work = f"subscribe:0 eager:first unsubscribe:0 start:{API | TIME} eager:second hccl stop"
    run = client(cann, f"init set:0 {MSPTI} {work}")
    assert_clean(run)
    assert run.subscribed == adds("first", 1)
    assert [r["Op Name"] for r in run.table("op_summary")][0] == "second"
    assert "HcclAllReduce" in [r["API Name"] for r in run.table("api_statistic")]


def test_names_are_recovered_when_it_is_loaded_during_a_capture(client):
    run = client("9", f"init set:0 start:{TIME} eager:before {MSPTI} eager:after model run stop")
    assert_clean(run)
    assert run.captured() == adds("before", 1) + adds("after", 1) + model(1)


def test_where_cann_cannot_recover_them_only_the_first_are_lost(client):
    # Ending a subscription makes the collector read all that has been reported.
    work = f"subscribe:0 {MSPTI} eager:lost unsubscribe:0 eager:after"
    script = f"init set:0 start:{TIME} {work} stop"
    run = client("8.5", script, ACLPROF_SUBSCRIBE_DURING_CAPTURE="on")
    assert [r["Op Name"] for r in run.table("op_summary")][1:] == ["after"]


def test_none_are_lost_when_it_is_torch_npu_that_loads_it(client, cann):
    run = client(cann, f"{TORCH} init set:0 start:{API | TIME} {TORCH_ASKS} eager:add hccl stop")
    assert_clean(run)
    assert [r["Op Name"] for r in run.table("op_summary")][0] == "add"
    assert "HcclAllReduce" in [r["API Name"] for r in run.table("api_statistic")]


def test_mspti_gets_its_records(client, cann):
    run = client(cann, f"init set:0 {MSPTI_START} eager:add:3 {MSPTI_STOP}")
    assert results(run)[1] >= 2 * 3  # A launch range and a task track each.


def test_it_refuses_from_msptis_start_to_its_stop(client):
    other = f"{MSPTI_START} start:{TIME} set:1 eager:theirs {MSPTI_STOP}"
    run = client("9", f"init set:0 {other} start:{TIME}:1:2 eager:add:2 set:2 eager:add stop")
    verb, code, text = only_error(run)
    assert (verb, code) == ("start", ALREADY_RUN)
    assert "mspti is on" in text
    assert run.captured() == adds("add", 2, device=1) + adds("add", 1, device=2)


def test_mspti_that_has_only_subscribed_keeps_its_hooks(client):
    ours = f"start:{TIME} stop"
    theirs = f"{MSPTI}:MsptiStandinEnable eager:add:3 {MSPTI_STOP}"
    run = client("9", f"init set:0 {MSPTI}:MsptiStandinSubscribe {ours} {theirs}")
    assert results(run)[2] >= 2 * 3


def test_a_capture_says_that_mspti_took_its_records(client):
    run = client("9", f"init set:0 start:{TIME} {MSPTI_START} eager:add:3 {MSPTI_STOP} stop")
    assert results(run)[1] >= 2 * 3
    assert "mspti was started" in run.stderr
    assert "mspti was started" in run.export()


# ---- torch_npu's annotations ----


@pytest.mark.parametrize("function", ["TorchStandinRange", "TorchStandinOldRange"])
def test_run_opens_the_gate_without_mspti(client, cann, function):
    script = f"init set:0 {TORCH}:{function}:forward loaded:libmspti.so"
    assert results(client(cann, script)) == [0]
    run = client(cann, script, under=[])
    assert (results(run), run.printed("loaded")) == ([1], [["0"]])
    assert [r["message"] for r in run.table("msprof_tx")] == ["forward"]


def test_a_program_that_uses_mspti_gets_msptis_own_answers(client):
    asks = f"{TORCH_ASKS}:1 {TORCH_ASKS}:2 {MSPTI}:MsptiStandinEnableCallbacks"
    script = f"init set:0 {MSPTI_START} {asks} {MSPTI_STOP}"
    assert results(client("9", script, under=[]))[1:4] == [0, 1, 6]


# ---- Exit ----


@pytest.mark.parametrize(
    "script",
    [
        f"init set:0 producer start:{TIME} eager:add",
        f"init producer start:{TIME} set:0 eager:add",
        f"init set:0 start:{TIME} producer:AtbExecute eager:add",
    ],
    ids=["device_open", "device_opens_later", "producer_registers_later"],
)
def test_exit_stops_the_producers_before_they_are_destroyed(client, cann, script):
    run = client(cann, script)
    assert [command[0] for command in run.printed("command")] == [INIT, START, STOP]
    assert run.captured() == adds("add", 1)
