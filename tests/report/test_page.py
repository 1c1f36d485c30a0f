"""The page of `aclprof report --html`, in a real browser."""

from raw_capture import RawCapture
from scenes import HOSTILE_NAMES, MS, hostile, serving


def names(page, table="operators"):
    return page.locator(f"#{table} td.name").all_text_contents()


def point(page, share, row):
    """In the timeline: at this share of its width, in this row."""
    box = page.locator("#timeline").bounding_box()
    return box["x"] + 150 + share * (box["width"] - 150), box["y"] + 32 + 21 * row


def tip_at(page, share, row):
    page.mouse.move(*point(page, share, row))
    return page.locator("#tip").inner_text()


def test_sort_and_search(open_report, tmp_path):
    page = open_report(serving(tmp_path))
    assert names(page) == ["attention", "norm", "embed"]
    for heading, expected in [
        ("Total", ["embed", "norm", "attention"]),
        ("Name", ["attention", "embed", "norm"]),
        ("Name", ["norm", "embed", "attention"]),
    ]:
        page.locator("#operators th", has_text=heading).click()
        assert names(page) == expected
    page.fill("#operators input", "M")
    assert names(page) == ["norm", "embed"]
    assert page.locator("#simulated").is_hidden() and page.locator("#collectives").count() == 0


def test_zoom_pan_and_choose(open_report, tmp_path):
    page = open_report(serving(tmp_path, stalled=[17]))
    assert "Step 17 took 6.10 ms" in page.inner_text("#excess-title")
    assert page.inner_text("#excess").split("\n") == ["idle in range fetch", "+5.00 ms"]
    # Rows: request, fetch, calls, the stream, and why it did not compute.
    assert tip_at(page, 0.5, 4).startswith("idle in range fetch")
    assert tip_at(page, 0.9, 3) == "operator attention\n600 µs, at 5.20 ms"

    whole = page.locator("#timeline").screenshot()
    page.mouse.dblclick(*point(page, 0.9, 3))
    assert page.inner_text("#view") == "Showing 720 µs from 5.14 ms"
    assert page.locator("#timeline").screenshot() != whole
    assert tip_at(page, 0.5, 3).startswith("operator attention")
    page.mouse.down()
    tip_at(page, 0.1, 3)
    page.mouse.up()
    assert page.inner_text("#view") == "Showing 720 µs from 5.38 ms"
    page.keyboard.down("Control")
    page.mouse.wheel(0, -100)
    page.wait_for_selector("#view:has-text('Showing 437 µs')")
    page.keyboard.up("Control")
    page.click("#zoom-reset")
    page.click("#zoom-in")
    assert page.inner_text("#view").startswith("Showing 3.05 ms")

    page.locator("#plot").press("ArrowRight")
    assert "Step 18 took 1.10 ms" in page.inner_text("#excess-title")
    page.select_option("#step", index=0)
    assert page.inner_text("#view") == "Showing 6.10 ms from 0"


def test_light_and_dark(open_report, tmp_path):
    page = open_report(serving(tmp_path))
    background = "getComputedStyle(document.body).backgroundColor"
    light = page.evaluate(background)
    page.emulate_media(color_scheme="dark")
    page.reload()
    assert page.evaluate(background) != light
    page.click("#theme")
    assert page.evaluate(background) == light


def test_names_stay_text(open_report, tmp_path):
    page = open_report(hostile(tmp_path))
    texts = [name.decode(errors="replace") for name in HOSTILE_NAMES]
    assert set(names(page, "ranges")) == {"plain", *texts}
    assert set(names(page)) == {"plain", *(text for text in texts if "\n" not in text)}
    for index, text in enumerate(reversed(texts)):
        page.select_option("#step", index=index)
        assert page.locator("#excess .name").first.text_content() == f"idle in range {text}"
    assert page.title() == "app – aclprof report"
    assert page.locator("img").count() == 0 and page.locator("script").count() == 3


def test_a_capture_with_only_ranges(open_report, tmp_path):
    capture = RawCapture()
    capture.range(b"load", MS, 3 * MS)
    page = open_report(capture.write(tmp_path / "PROF_1"))
    assert page.locator("#steps").is_hidden() and page.locator("#time").is_hidden()
    assert tip_at(page, 0.5, 0) == "range load\n2.00 ms, at 0"
