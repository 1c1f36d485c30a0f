import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

sys.path.append(str(Path(__file__).parent.parent / "cli"))  # For raw_capture.


@pytest.fixture(scope="session")
def as_json(aclprof):
    def refuse(constant):
        raise ValueError(f"{constant} is not JSON")

    def run(*arguments):
        return json.loads(aclprof(*arguments, "--json").stdout, parse_constant=refuse)

    return run


@pytest.fixture(scope="session")
def serve(build, tmp_path_factory):
    """Captures a model on the simulator. Upper-case keywords are environment variables."""

    def run(model, requests, devices=1, stall_us=0, every=1, **variables):
        out = tmp_path_factory.mktemp("capture")
        command = [build / "tests/serve", model, out, requests, devices, stall_us, every]
        environment = os.environ | variables
        subprocess.run([*map(str, command)], env=environment, check=True, timeout=200)
        return out

    return run


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    chromium = shutil.which("chromium") or pytest.skip("needs Chromium")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium)


@pytest.fixture
def open_report(aclprof, browser, tmp_path):
    """Opens a capture's page offline, and fails on any error, dialog or request for more."""
    page = browser.new_page(viewport={"width": 1300, "height": 1400}, offline=True)
    path, problems = tmp_path / "report.html", []
    page.on("console", lambda message: problems.append(message.text))
    page.on("pageerror", problems.append)
    page.on("dialog", lambda dialog: (problems.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda sent: sent.url == path.as_uri() or problems.append(sent.url))

    def run(capture):
        aclprof("report", capture, "--html", path)
        page.goto(path.as_uri())
        return page

    yield run
    page.close()
    assert problems == []
