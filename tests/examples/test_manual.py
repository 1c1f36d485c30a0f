"""The README and the guides do what they say. tests/integrations runs what needs PyTorch."""

import json
import re
import socket
import subprocess

import pytest
from manual import ROOT, blocks, follow

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])
# What each guide must print, whatever the machine's load is.
GUIDES = {
    "p99": [
        r"garbage collection, in range sample",
        r"Request chat-35 took",
        r"operator Attention",
    ],
    "production": [r'cause="garbage_collection"\} \d', r"the flight recorder saved this because"],
    "what-to-fix": [
        r"misaligned shapes, for up to",
        r"Format conversions and casts: up to 1.30 ms a step",
        r"45.8% logits",
        r"-1.30 ms gone operator cast_weights",
    ],
    "ci": [r"operator conv1", r"Failed with status 3"],
    "fleet": [r"Captures added: 8", r"device 5 \+30% against", r"p99_ms 5 100 "],
}


def test_the_readme(build, tmp_path):
    (tmp_path / "serve.c").write_text(*blocks("README.md", "c"))
    printed = follow([b for b in blocks("README.md", "sh") if "torch" not in b], build, tmp_path)
    assert "SIMULATED" in printed and "operator conv1" in printed
    assert (tmp_path / "report.html").exists()


def test_the_chinese_readme_has_the_same_commands_and_figures():
    def facts(page):
        code = [re.sub(r"#.*", "", b) for kind in ("sh", "c", "text") for b in blocks(page, kind)]
        table = [line for line in (ROOT / page).read_text().splitlines() if line.startswith("|")]
        return code, [sorted(re.findall(r"\d[\d.,]*\d|\d", row)) for row in table]

    assert facts("README.zh-CN.md") == facts("README.md")


def test_the_demo_prints_the_models_durations(root):
    printed = subprocess.check_output([root / "scripts/demo"], text=True)
    model = (root / "examples/models/resnet50.pbtxt").read_text()
    tasks = re.findall(r'^task \{ name: "(\w+)".*?duration_us: ([\d.]+)', model, re.M)
    assert len(tasks) > 53  # ResNet-50 has that many convolutions.
    for name, duration in tasks:
        assert re.search(rf"^ *{float(duration):.3f} +\w+ +{name}$", printed, re.M), name


@pytest.mark.parametrize("guide", GUIDES)
def test_a_guide(build, tmp_path, guide):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    commands = [
        block.replace("9464", str(port)).replace("9471", str(min(port + 7, 65535)))
        for block in blocks(f"docs/guides/{guide}.md", "sh")
    ]
    printed = follow(commands, build, tmp_path)
    for pattern in GUIDES[guide]:
        assert re.search(pattern, printed), printed
    if guide == "ci":
        assert json.loads((tmp_path / "diff.json").read_text())["regression"] > 0.02


def test_no_guide_is_left_out():
    assert {page.stem for page in ROOT.glob("docs/guides/*.md")} == {*GUIDES, "vllm"}


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.M | re.S)


def anchors(page):
    """As GitHub makes them."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_and_paths_lead_somewhere(page):
    for link in re.findall(r"\]\((?!https:)([^)]+)\)", prose(page)):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link
    folders = "src|tests|scripts|examples|benchmarks|monitoring|bindings"
    for path in re.findall(rf"`((?:{folders})/[\w./-]+)", prose(page)):
        assert (ROOT / path).exists(), path


def test_every_page_is_linked_from_another():
    linked = {
        (page.parent / link).resolve()
        for page in PAGES
        for link in re.findall(r"\]\(([^)#]+)", prose(page))
    }
    assert set(PAGES) <= linked
