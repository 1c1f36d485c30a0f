"""A real Prometheus, on loopback, over two servers and with the rules that we ship."""

import json
import subprocess
import sys
import time
import urllib.parse
from pathlib import Path

from servers import eventually, free_port, get, server

PROGRAMS = Path(sys.prefix) / "prometheus/usr/bin"


def test_it_sums_two_processes_and_alerts_on_a_slowdown(build, root, tmp_path):
    rules = root / "monitoring/alerts.yml"
    subprocess.run([PROGRAMS / "promtool", "check", "rules", rules], check=True)
    *ports, own = (free_port() for _ in range(3))
    targets = [f"127.0.0.1:{port}" for port in ports]
    job = {"job_name": "npu", "scrape_interval": "5s", "static_configs": [{"targets": targets}]}
    (tmp_path / "config").write_text(
        json.dumps({"rule_files": [str(rules)], "scrape_configs": [job]})
    )
    command = [PROGRAMS / "prometheus", f"--config.file={tmp_path}/config"]
    command += [f"--storage.tsdb.path={tmp_path}/data", f"--web.listen-address=127.0.0.1:{own}"]

    def ask(query):
        answer = json.loads(get(own, "/api/v1/query?" + urllib.parse.urlencode({"query": query})))
        return answer["data"]["result"]

    def quantile(share, metric):
        (row,) = ask(f"histogram_quantile({share}, sum by (le) (rate({metric}_bucket[30s])))")
        return float(row["value"][1])

    with (
        server(build, 32, ACLPROF_STATS_LISTEN=str(ports[0]), RANK="0") as fast,
        server(build, 110, ACLPROF_STATS_LISTEN=str(ports[1]), RANK="1"),
    ):
        text = get(ports[0], "/metrics").encode()
        subprocess.run([PROGRAMS / "promtool", "check", "metrics"], input=text, check=True)
        prometheus = subprocess.Popen(command, stderr=subprocess.DEVNULL)
        try:
            usual = "count(instance_kind:aclprof_step_seconds:mean35s offset 10s) == 2"
            eventually(lambda: ask(usual), 120)
            # Three quarters of all steps take 32 ms, and the others 110 ms.
            assert 0.03 <= quantile(0.5, "aclprof_step_duration_seconds") <= 0.05
            assert 0.1 <= quantile(0.9, "aclprof_step_duration_seconds") <= 0.15
            assert 0.1 <= quantile(0.9, "aclprof_operator_duration_seconds") <= 0.5
            names = ask('aclprof_operator_duration_seconds_count{device="0",rank="1"}')
            assert [row["metric"]["name"] for row in names] == ['mat"mul\\']
            assert ask("ALERTS") == []

            fast.stdin.write("slow\n")
            began = time.monotonic()
            (alert,) = eventually(lambda: ask('ALERTS{alertstate="firing"}'), 60)
            print(f"It fired after {time.monotonic() - began:.0f} s.")
            assert alert["metric"]["alertname"] == "AclprofStepsGotSlower"
            assert alert["metric"]["instance"] == targets[0]

            for panel in json.loads((root / "monitoring/dashboard.json").read_text())["panels"]:
                for target in panel["targets"]:
                    query = (
                        target["expr"].replace("$instance", ".*").replace("$__rate_interval", "1m")
                    )
                    assert ask(query) or "lost" in query, query
            fast.stdin.close()
            eventually(lambda: not ask('aclprof_step_duration_seconds_count{rank="0"}'))
        finally:
            prometheus.kill()
            prometheus.wait()
