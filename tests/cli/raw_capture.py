"""Builds small captures in the vendor's raw format. Times are nanoseconds from the start."""

import json
from collections import defaultdict
from struct import pack

START_NS = 5_000_000_000
MAGIC = 0x5A5A
MARK, PUSH_POP, START_END = 0, 1, 2


class RawCapture:
    """A 910B whose counter runs at 50 MHz, and a host whose counter runs at 1 GHz."""

    def __init__(self, pid=4242, unix_us=1_700_000_000_000_000, host="box"):
        self.host = host
        self.pid = pid
        self.unix_us = unix_us
        self.files = defaultdict(bytearray)
        self.strings = {}
        self.devices = set()
        self.tasks = 0
        self.marks = 0

    def _id(self, text):
        return self.strings.setdefault(text, 1000 + len(self.strings))

    def _report(self, name, level, kind, time, payload, size):
        head = pack("<HHIIIQ", MAGIC, level, kind, 7, size - 24, START_NS + time)
        self.files[f"host/data/aging.{name}"] += (head + payload).ljust(size, b"\0")

    def kernel(self, name, start, duration, op_type=b"Add", stream=1, device=0):
        self.tasks += 1
        self.devices.add(device)
        name_id, launch = self._id(name), start - 500
        times = START_NS + launch, START_NS + launch + 100
        self.files["host/data/aging.api_event.data"] += pack(
            "<HHIIIQQQ", MAGIC, 10000, 5, 7, 0, *times, name_id
        )
        track = pack("<4HQQHH", device, stream, self.tasks, 0, 0, name_id, 8, 0)
        self._report("compact.task_track", 5000, 802, launch + 50, track, 64)
        node = pack("<QIQII", name_id, 0, self._id(op_type), 8, 0)
        self._report("compact.node_basic_info", 10000, 0, launch + 100, node, 64)
        log = self.files[f"device_{device}/data/stars_soc.data.{device}"]
        for function, time in enumerate((start, start + duration)):
            bits = function | len(log) // 64 % 16 << 6
            log += pack("<4HQ48x", bits, 0x6BD3, stream, self.tasks, time // 20)

    def step(self, index, start, end):
        for tag, time in ((60000, start), (60001, end)):
            self.files["device_0/data/ts_track.data.0"] += pack(
                "<BBHIQQQ3H2x", 1, 10, 40, 0, time // 20, index, 0xFFFFFFFF, 1, 0, tag
            )

    def range(self, message, start, end, event=PUSH_POP, thread=7, domain=None):
        self.marks += 1
        for segment, at in enumerate(range(0, len(message), 155)):
            body = pack("<HHIHH", domain is not None, segment, 0, MAGIC, 120)
            body += pack("<IIIIiQ", self.pid, thread, 3, event, 0, 0)
            body += pack("<QQQQ", START_NS + start, START_NS + end, self.marks, self._id(domain))
            body += pack("<i", 0) + message[at : at + 155]
            self._report("additional.msproftx", 20500, 0, end, body, 256)

    def _describe(self, part, suffix, device):
        chip = {"hwts_frequency": "50", "ai_core_num": 20, "aiv_num": 40, "aic_frequency": "1800"}
        info = {
            "platform_version": "5",
            "pid": str(self.pid),
            "pid_name": "app",
            "hostname": self.host,
            "CPU": [{"Frequency": "1000"}],
            "DeviceInfo": [] if device is None else [chip],
        }
        start = {"collectionTimeBegin": str(self.unix_us), "clockMonotonicRaw": str(START_NS)}
        (part / "data").mkdir(parents=True)
        (part / f"info.json{suffix}").write_text(json.dumps(info))
        (part / "sample.json").write_text("{}")
        (part / f"start_info{suffix}").write_text(json.dumps(start))
        (part / f"host_start.log{suffix}").write_text(
            f"[Host]\nclock_monotonic_raw: {START_NS}\ncntvct: {START_NS}\n"
        )
        if device is not None:
            (part / f"dev_start.log{suffix}").write_text("cntvct: 0\n")

    def write(self, root):
        self._describe(root / "host", "", None)
        for device in self.devices:
            self._describe(root / f"device_{device}", f".{device}", device)
        self.files["host/data/unaging.additional.hash_dic"] = b"".join(
            b"%d:%s\n" % (number, text) for text, number in self.strings.items() if text
        )
        for name, content in self.files.items():
            (root / f"{name}.slice_0").write_bytes(content)
        return root
