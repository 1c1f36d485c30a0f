"""A fleet's report as one page, with no script and no request."""

from html import escape

from . import text
from .report import Row
from .terminal import duration

_STYLE = """
:root { color-scheme: light dark; --slow: #d9480f; --usual: #4c8dd6; --faint: #8885 }
body { font: 15px/1.5 system-ui, sans-serif; max-width: 900px; margin: 2em auto; padding: 0 1em }
h2 { border-bottom: 1px solid var(--faint); margin-top: 1.5em }
h3 { font-size: 1em; margin-bottom: 0; overflow-wrap: anywhere } p { margin: .3em 0 }
svg { width: 100%; font-size: 12px } text { fill: currentColor } line { stroke: var(--faint) }
polyline { fill: none; stroke-width: 2 }
.slow { stroke: var(--slow); fill: var(--slow); color: var(--slow) }
.usual { stroke: var(--usual); fill: var(--usual); color: var(--usual) }
polyline.slow, polyline.usual { fill: none } rect.slow, rect.usual { stroke: none }
"""
_LEFT, _RIGHT, _TOP, _BOTTOM = 70, 840, 12, 160


def _svg(shapes: list[str], ticks: dict[str, float], label: str) -> str:
    grid = [
        f'<line x1="{_LEFT}" x2="{_RIGHT}" y1="{y:.1f}" y2="{y:.1f}"/>'
        f'<text x="{_LEFT - 8}" y="{y + 4:.1f}" text-anchor="end">{name}</text>'
        for name, y in ticks.items()
    ]
    opening = f'<svg viewBox="0 0 900 185" role="img" aria-label="{label}">'
    return "".join([opening, *grid, *shapes, "</svg>"])


def _height(value: float, low: float, high: float) -> float:
    return _BOTTOM - (value - low) / (high - low or 1) * (_BOTTOM - _TOP)


def _history(finding: Row) -> str:
    lines = [("usual", "the median device", finding["fleet_history_ns"])]
    plotted = (place for place in finding["devices"] if "history_ns" in place)
    lines += [("slow", text.place_name(place), place["history_ns"]) for place in plotted]
    periods = list(lines[0][2])
    step = (_RIGHT - _LEFT) / max(len(periods) - 1, 1)
    x = {period: _LEFT + i * step for i, period in enumerate(periods)}
    values = [ns for _, _, line in lines for ns in line.values()]
    low, high = 0.95 * min(values), 1.02 * max(values)
    shapes = [
        f'<text x="{x[period]:.1f}" y="180" text-anchor="middle">{period}</text>'
        for period in periods[:: -(-len(periods) // 7)]
    ]
    for tone, name, line in lines:
        points = " ".join(f"{x[p]:.1f},{_height(ns, low, high):.1f}" for p, ns in line.items())
        shapes.append(f'<polyline class="{tone}" points="{points}"><title>{escape(name)}</title>')
        shapes.append("</polyline>")
    ticks = {duration(ns): _height(ns, low, high) for ns in (low, (low + high) / 2, high)}
    legend = '<p><b class="slow">━</b> each slower device <b class="usual">━</b> the median device'
    return _svg(shapes, ticks, "Its time in each period") + legend + "</p>"


def _standings(answers: Row) -> str:
    places = answers["standings"]  # The slowest first.
    high = max(places[0]["change"], answers["min_change"])
    low = min(places[-1]["change"], -high / 4)
    zero, width = _height(0, low, high), (_RIGHT - _LEFT) / len(places)
    slow = {(place["host"], place["device"]) for place in answers["slow_devices"]}
    shapes = []
    for i, place in enumerate(places):
        y = _height(place["change"], low, high)
        tone = "slow" if (place["host"], place["device"]) in slow else "usual"
        shapes.append(
            f'<rect class="{tone}" x="{_LEFT + i * width:.2f}" width="{max(0.8 * width, 1):.2f}" '
            f'y="{min(y, zero):.1f}" height="{max(abs(y - zero), 1):.1f}">'
            f"<title>{escape(text.place_name(place))}: {place['change']:+.1%}</title></rect>"
        )
    ticks = {f"{change:+.0%}": _height(change, low, high) for change in (low, 0, high)}
    return _svg(shapes, ticks, "Each device against its peers")


def render(answers: Row) -> str:
    parts = [
        '<!doctype html><html lang="en"><meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width">',
        f"<title>aclprof fleet report</title><style>{_STYLE}</style><h1>Fleet report</h1>",
        *(f"<p>{escape(line)}</p>" for line in text.heading(answers)),
    ]
    for section in text.TITLES:
        if answers[section]:
            parts.append(f"<h2>{text.title(answers, section)}</h2>")
        for item in answers[section]:
            parts.append(f"<h3>{escape(text.subject(item))}</h3>")
            parts.append(f"<p>{escape(text.sentence(item))}</p>")
            if "fleet_history_ns" in item:
                parts.append(_history(item))
    if answers["standings"]:
        parts.append("<h2>Every device against its peers</h2>")
        parts.append("<p>Each bar is one device's operator times, in its latest period.</p>")
        parts.append(_standings(answers))
    return "\n".join(parts)
