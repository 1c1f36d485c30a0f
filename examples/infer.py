"""Serves requests with one model on the simulated NPU. It starts no capture of its own.

aclprof run -o profiles -- python examples/infer.py
aclprof report profiles
"""

import argparse

import aclprof
from aclprof import sim


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("model", nargs="?", default=sim.MODELS / "resnet50.pbtxt")
    parser.add_argument("--device", type=int, default=0)
    parser.add_argument("--requests", type=int, default=100)
    flags = parser.parse_args()
    with sim.Model(flags.model, flags.device) as model:
        for _ in range(flags.requests):
            with aclprof.range("request"):
                model.run()


if __name__ == "__main__":
    main()
