"""A real Spark standalone cluster, on loopback, against DuckDB."""

import contextlib
import json
import os
import signal
import socket
import subprocess
from pathlib import Path

import pyspark
import pytest
from fleet_scene import one_slow_shape, write_fleet
from servers import eventually, free_port

SETTINGS = {
    "spark.master.rest.enabled": "false",
    "spark.driver.host": "127.0.0.1",
    "spark.executor.memory": "600m",
    "spark.sql.shuffle.partitions": "2",
    "spark.scheduler.minRegisteredResourcesRatio": "1",
    "spark.cores.max": "2",
}


def kill(process):
    """With its executors."""
    with contextlib.suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()


@pytest.fixture
def cluster(build, tmp_path, monkeypatch):
    (tmp_path / "spark-defaults.conf").write_text(
        "".join(f"{k} {v}\n" for k, v in SETTINGS.items())
    )
    for name, value in {
        "SPARK_HOME": Path(pyspark.__file__).parent,
        "SPARK_CONF_DIR": tmp_path,
        "SPARK_LOCAL_DIRS": tmp_path,
        "SPARK_LOCAL_IP": "127.0.0.1",
        "PYTHONPATH": build / "python",
    }.items():
        monkeypatch.setenv(name, str(value))
    monkeypatch.chdir(tmp_path)
    port = free_port()
    url = f"spark://127.0.0.1:{port}"
    with contextlib.ExitStack() as stack:

        def start(role, *flags):
            command = [
                f"{os.environ['SPARK_HOME']}/bin/spark-class",
                f"org.apache.spark.deploy.{role}",
            ]
            command += ["--host", "127.0.0.1", "--webui-port", "0", *flags]
            process = subprocess.Popen(command, start_new_session=True, stderr=subprocess.DEVNULL)
            stack.callback(kill, process)
            return process

        start("master.Master", "--port", str(port))
        eventually(lambda: socket.create_connection(("127.0.0.1", port)).close() is None)
        flags = ("--cores", "1", "--memory", "1g", "--work-dir")
        yield url, [start("worker.Worker", *flags, tmp_path / name, url) for name in "ab"]


def test_it_gives_the_same_lake_and_answers_though_a_worker_dies(aclprof, build, cluster, tmp_path):
    url, workers = cluster
    hosts = [f"npu-{i:02}" for i in range(47)] + ['o\'brien "x"/%41', "机", "007"]
    tree = write_fleet(tmp_path / "tree", 1, hosts, slowdown=one_slow_shape)
    ours, theirs = tmp_path / "duck", tmp_path / "spark"
    aclprof("fleet", "ingest", tree, ours)

    def on_spark(*words):
        command = [build / "bin/aclprof", "fleet", *words, "--spark", url, "--json"]
        return subprocess.Popen(command, stdout=subprocess.PIPE)

    with on_spark("ingest", tree, theirs) as ingest:
        eventually(lambda: len(list(theirs.glob("captures/*/*/*"))) > 40, 180)
        assert all(list((tmp_path / name).glob("app-*")) for name in "ab")
        kill(workers[0])
        assert len(list(theirs.glob("captures/*/*/*"))) < 350
        outcome = json.loads(ingest.stdout.read())
    assert (outcome["added"] + outcome["present"], outcome["damaged"]) == (350, [])

    def files(lake):
        return {p.relative_to(lake): p.read_bytes() for p in lake.glob("*/day=*/*/*")}

    assert files(theirs) == files(ours)
    with on_spark("report", theirs) as report:
        answers = json.loads(report.stdout.read())
    assert answers == json.loads(aclprof("fleet", "report", ours, "--json").stdout)
    assert answers["operators"][0]["hosts"] == ["npu-07", "npu-21", "npu-38"]
    assert {place["host"] for place in answers["standings"]} == set(hosts)
