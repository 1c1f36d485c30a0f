"""msprof's flags for system samples, under `aclprof run`."""

import struct

MODEL = 'task { name: "add" tbe { duration_us: 50 input { shape: [1024, 1024] } } }'


def test_run_samples_what_its_flags_ask_for(aclprof, build, tmp_path):
    (tmp_path / "model.pbtxt").write_text(MODEL)
    program = [build / "tests/live_unaware", tmp_path / "model.pbtxt", 3]
    flags = ["--sys-hardware-mem=on", "--llc-profiling=write", "--sys-io-sampling-freq=10"]
    assert "not served" not in aclprof("run", "-o", tmp_path / "a", *flags, "--", *program).stderr
    aclprof("export", tmp_path / "a", "--format", "prof", "-o", tmp_path / "b")
    (device,) = tmp_path.glob("b/PROF_*/device_0")
    records = struct.iter_unpack("<QQII", (device / "data/hbm.data.0.slice_0").read_bytes())
    assert sum(32 * count for _, count, event, _ in records if event == 0) == 3 * (2 << 20)
    assert '"llc_profiling":"write"' in (device / "sample.json").read_text()
    assert not list(device.glob("data/nic*")) + list(device.glob("data/pcie*"))
