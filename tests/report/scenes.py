"""Captures whose every time is chosen, so that the right answers are known."""

import random

from raw_capture import RawCapture

US = 1000
MS = 1000 * US

HOSTILE_NAMES = [
    b'say "hi", twice',
    b"two\nlines\r\x1b[2J",
    "矩阵乘".encode() * 15,
    b"bad \xff bytes \xe7\x9f",
    b"</script><script>document.title='broken'</script>",
    b"<!--<script><img src=x onerror=alert(1)>",
    b"=1+1",
    b"{details} /* script */ %s",
    b"__proto__",
]


def serving(root, steps=40, stalled=(), attention=600, jitter=0.0, seed=0, pid=4242):
    """A step has 100 us of `fetch` (5 ms more if stalled) and three kernels, 1 ms in all."""
    capture, chance, now = RawCapture(pid), random.Random(seed), MS
    for step in range(1, steps + 1):
        start = now
        now += 100 * US + (5 * MS if step in stalled else 0)
        capture.range(b"fetch", start, now - US)
        for name, us in ((b"embed", 100), (b"attention", attention), (b"norm", 300)):
            duration = round(us * US * (1 + chance.uniform(-jitter, jitter)) / 20) * 20
            capture.kernel(name, now, duration, op_type=name.title())
            now += duration
        capture.step(step, start, now)
        capture.range(b"request", start, now)
        now += 20 * US
    return capture.write(root / "PROF_1")


def hostile(root):
    """Each name is a range that stalls one step. Without a line break, it is an operator too."""
    capture = RawCapture()
    for step, name in enumerate([b"plain"] * 30 + HOSTILE_NAMES, 1):
        start, stall = step * 100 * MS, max(3 * (step - 29), 1) * MS
        capture.range(name, start, start + stall - US)
        operator = b"plain" if b"\n" in name else name
        capture.kernel(operator, start + stall, MS + step % 10 * US, op_type=operator)
        capture.step(step, start, start + stall + 2 * MS)
    return capture.write(root / "PROF_1")
