"""Draws costs as horizontal bars, in an SVG that reads on a light or a dark page."""

WIDTH, LEFT, RIGHT, ROW, TOP = 720, 270, 110, 28, 36
OURS, OTHERS, INK = "#2f7ed8", "#9aa3ad", "#7a828c"


def bars(title: str, costs: dict[str, float]) -> str:
    """`costs` are multiples of the floor, by label."""
    scale = (WIDTH - LEFT - RIGHT) / max(costs.values())
    height = TOP + ROW * len(costs) + 8
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}" width="{WIDTH}"'
        f' font-family="sans-serif" font-size="14" fill="{INK}">',
        f'<text x="{LEFT}" y="20" font-weight="bold">{title}</text>',
    ]
    for row, (label, cost) in enumerate(costs.items()):
        y = TOP + ROW * row
        colour = OURS if label.startswith("aclprof") else OTHERS
        lines += [
            f'<text x="{LEFT - 10}" y="{y + 15}" text-anchor="end">{label}</text>',
            f'<rect x="{LEFT}" y="{y}" width="{cost * scale:.0f}" height="20" fill="{colour}"/>',
            f'<text x="{LEFT + cost * scale + 8:.0f}" y="{y + 15}">{cost:.2f} ×</text>',
        ]
    return "\n".join([*lines, "</svg>", ""])
