import json
import os
import subprocess


def test_a_capture_beside_live_statistics_is_reported_as_any_other(aclprof, root, build, tmp_path):
    command = [build / "examples/capture", root / "examples/models/resnet50.pbtxt", tmp_path]
    subprocess.run(command, env=os.environ | {"ACLPROF_STATS": "on"}, check=True)
    report = json.loads(aclprof("report", tmp_path, "--json").stdout)
    assert {operator["count"] for operator in report["operators"]} == {20}
    assert all(operator["bound"] for operator in report["operators"])
