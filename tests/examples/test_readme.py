"""Runs the README's samples in order, in a folder that looks like a built checkout."""

import os
import re
import subprocess
import sys


def samples(root):
    return re.findall(r"^```(\w+)\n(.*?)^```", (root / "README.md").read_text(), re.M | re.S)


def test_every_sample_runs(root, build, tmp_path):
    for name in ("examples", "include"):
        (tmp_path / name).symlink_to(root / name)
    (tmp_path / "build").symlink_to(build)
    first, *others = samples(root)
    # The second is what runs this test. The first has a test of its own.
    assert first == ("sh", "scripts/demo\nscripts/test\n")

    environment = os.environ | {"PYTHONPATH": str(build / "python")}
    interpreters = {"sh": ["bash", "-ec"], "python": [sys.executable, "-c"]}
    outputs = []
    for language, text in others:
        if language == "c":
            (tmp_path / "serve.c").write_text(text)
            continue
        if text.startswith("pip install torch"):  # Too large: tests/integrations runs its program.
            continue
        command = [*interpreters[language], text]
        outputs.append(subprocess.check_output(command, cwd=tmp_path, env=environment, text=True))

    report, diff, python = outputs
    assert "SIMULATED" in report
    assert (tmp_path / "report.html").exists()
    assert list(tmp_path.glob("exported/op_summary_*.csv"))
    assert re.search(r"\bconv1\b", diff)
    assert len(re.findall(r"^Conv2D \d", python, re.M)) >= 3


def test_the_demo_prints_the_models_durations(root):
    printed = subprocess.check_output([root / "scripts/demo"], text=True)
    model = (root / "examples/models/resnet50.pbtxt").read_text()
    tasks = re.findall(r'^task \{ name: "(\w+)".*?duration_us: ([\d.]+)', model, re.M)
    assert len(tasks) > 53  # ResNet-50 has that many convolutions.
    for name, duration in tasks:
        assert re.search(rf"^ *{float(duration):.3f} +\w+ +{name}$", printed, re.M), name


def test_links_lead_somewhere(root):
    for page in [*root.glob("*.md"), *root.glob("docs/*.md")]:
        for target in re.findall(r"\]\(([^)#:]+)[^):]*\)", page.read_text()):
            assert (page.parent / target).exists(), f"{page.name}: {target}"
