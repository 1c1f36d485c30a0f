"""Both timelines open in the real viewer with every slice in place."""

import random

import pytest
from outputs import only
from perfetto_ui import perfetto_ui
from raw_capture import RawCapture

START_NS = 1_700_000_000_000_000_000


@pytest.fixture(scope="module")
def ui():
    with perfetto_ui() as opened:
        yield opened


# The viewer reads a JSON time into a double.
@pytest.mark.parametrize(
    "form, pattern, rounding_ns", [("json", "*.json", 256), ("perfetto", "*.pftrace", 0)]
)
def test_no_slice_is_lost_or_changed(aclprof, ui, tmp_path, form, pattern, rounding_ns):
    chance = random.Random(3)
    capture, expected = RawCapture(), []
    for i in range(300):  # On a coarse grid, so that many start or end together.
        start, duration = 1001 * chance.randrange(1, 200), 1001 * chance.randrange(30)
        name = b"x range \xff</script>%d" % i
        capture.range(name, start, start + duration, event=1 + i % 2, thread=7 + i % 3)
        expected.append((name.decode(errors="replace"), START_NS + start, duration))
    for i in range(1, 101):
        start, duration = 2000 * i, 20 * chance.randrange(1, 400)
        capture.kernel(b"x kernel%d" % i, start, duration, stream=i % 2)
        expected.append((f"x kernel{i}", START_NS + start, duration))
    aclprof("export", capture.write(tmp_path / "PROF_1"), "-f", form, "-o", tmp_path)

    ui.open(only(tmp_path, pattern))
    assert ui.problems() == []
    drawn = ui.query("SELECT name, ts, dur FROM slice WHERE name LIKE 'x %'")
    for got, (name, start, duration) in zip(sorted(drawn), sorted(expected), strict=True):
        assert (got[0], int(got[2])) == (name, duration)
        assert abs(int(got[1]) - start) <= rounding_ns
    arrows = ui.query(
        """SELECT EXTRACT_ARG(a.arg_set_id, 'args.item_id') IS b.name
               OR EXTRACT_ARG(a.arg_set_id, 'debug.item_id') IS b.name
           FROM flow JOIN slice a ON a.id = slice_out JOIN slice b ON b.id = slice_in"""
    )
    assert arrows == [("1",)] * 100
