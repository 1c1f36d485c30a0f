"""A week of a made-up fleet, as captures in the vendor's raw format."""

import random
from struct import pack

from raw_capture import RawCapture

FIRST_DAY_US = 1_772_409_600_000_000  # 2026-03-02, 00:00 UTC
DAY_US = 86_400_000_000
OPERATORS = {b"embed": 20, b"matmul": 60, b"attention": 90, b"norm": 15, b"sample": 40}  # us


class ShapedCapture(RawCapture):
    def operator(self, name, rows, start, duration):
        self.kernel(name, start, duration, op_type=name.title())
        tensor = pack("<QI3I8I", self._id(name), 1, 0, 2, 1, rows, 512, *[0] * 6)
        self._report("additional.tensor_info", 10000, 1, start - 400, tensor, 256)


def write_fleet(root, seed, hosts=50, days=7, slowdown=lambda host, day, name, rows: 1):
    """Each run jitters by 5%, each operator's day by 2%, and each host and capture by 2% more.

    The load varies: hosts and days differ in their number of steps and their mix of batch sizes.
    """
    chance = random.Random(seed)
    names = [f"npu-{i:02}" for i in range(hosts)] if isinstance(hosts, int) else hosts
    for number, host in enumerate(names):
        silicon = chance.uniform(0.98, 1.02)
        for day in range(days):
            began_us = FIRST_DAY_US + day * DAY_US + chance.randrange(DAY_US // 2)
            capture, now = ShapedCapture(100 + day, began_us, host), 1_000_000
            level = silicon * chance.uniform(0.98, 1.02)
            levels = {name: level * chance.uniform(0.98, 1.02) for name in OPERATORS}
            batches = (
                [8] * 4
                + [32] * 4
                + chance.choices([8, 32, 128], [1, day + 1, day**2], k=4 + 3 * day)
            )
            for step, rows in enumerate(batches, 1):
                start = now
                for name, us in OPERATORS.items():
                    factor = (
                        levels[name] * chance.uniform(0.95, 1.05) * slowdown(host, day, name, rows)
                    )
                    duration = round(us * 1000 * (1 + rows / 16) * factor / 20) * 20
                    capture.operator(name, rows, now + 1000, duration)
                    now += duration + 1000
                capture.step(step, start, now)
                now += chance.randrange(1, 500) * 1000
            capture.write(root / str(number) / f"PROF_{day}")
    return root


def one_slow_shape(host, day, name, rows):
    hit = host in ("npu-07", "npu-21", "npu-38") and day >= 4 and (name, rows) == (b"matmul", 32)
    return 1.2 if hit else 1
