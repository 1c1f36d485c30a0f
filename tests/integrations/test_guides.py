"""The commands of the README and the guides that need PyTorch."""

import re
import sys
from pathlib import Path

from manual import ROOT, blocks, follow


def test_the_readme(build, tmp_path):
    printed = follow([b for b in blocks("README.md", "sh") if "torch" in b], build, tmp_path)
    assert "lm_head (Linear)" in printed


def test_the_vllm_guide(build, tmp_path):
    """With no NPU, vLLM is its scheduler alone, and a program writes what torch_npu would."""
    vllm = tmp_path / "bin/vllm"
    vllm.parent.mkdir()
    engine = Path(__file__).with_name("vllm_engine.py")
    vllm.write_text(f'#!/bin/sh\nexec "{sys.executable}" "{engine}" sync\n')
    vllm.chmod(0o755)
    (tmp_path / "train.py").write_text(f"""if True:
        import runpy, sys
        sys.path.append("{ROOT}/tests/frameworks")
        sys.argv[1:] = "traces/worker_ascend_pt", "eager"
        runpy.run_path(sys.path[-1] + "/workload.py", run_name="__main__")
    """)
    printed = follow(blocks("docs/guides/vllm.md", "sh"), build, tmp_path)
    assert "lm_head (Linear)" in printed
    assert re.search(r"42 to 80 prefill .* time to first token", printed)
    assert {"kernel_details.csv", "trace_view.json"} <= {p.name for p in tmp_path.glob("tables/*")}
