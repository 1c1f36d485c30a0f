"""A fleet's report in sentences, which the terminal and the page share."""

import textwrap

from .report import Row
from .terminal import duration, printable

SIMULATED = "SIMULATED: device times in this lake come from a model, and were not measured."
TITLES = {
    "operators": "Operators that got slower",
    "steps": "Kinds of step that got slower",
    "slowed_devices": "Devices on which most operators got slower",
    "slow_devices": "Devices that are slower than their peers",
}


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def place_name(place: Row) -> str:
    return str(place["host"]) + ("" if place["device"] is None else f" device {place['device']}")


def heading(answers: Row) -> list[str]:
    lines = [SIMULATED] if answers["simulated"] else []
    lines.append(
        f"{_counted(answers['captures'], 'capture')} of {_counted(answers['hosts'], 'host')}, from "
        f"{answers['first_minute']} to {answers['last_minute']} UTC, by {answers['period']}."
    )
    if answers["captures_with_losses"]:
        lines.append(f"{answers['captures_with_losses']} of them have losses.")
    least = f"{100 * answers['min_change']:g}%"
    if answers["compared"] == 0:
        lines.append(
            "No device ran the same work in two periods, so nothing could be compared over time."
        )
    elif not any(answers["found"][name] for name in ("operators", "steps", "slowed_devices")):
        lines.append(f"Nothing got slower by {least} or more, beyond its usual noise.")
    if not answers["standings"]:
        lines.append("Devices were not compared, since no three ran the same work in one period.")
    elif not answers["slow_devices"]:
        lines.append(f"No device is slower than its peers by {least} or more.")
    return lines


def title(answers: Row, section: str) -> str:
    shown, found = len(answers[section]), answers["found"][section]
    return TITLES[section] + (f" ({shown} of {found})" if shown < found else "")


def subject(item: Row) -> str:
    if "name" not in item:
        return place_name(item)
    return f"{item['name']}" + (f" [{item['shapes']}]" if item["shapes"] else "")


def sentence(item: Row) -> str:
    change = f"{item['change']:+.0%}"
    if "period" in item:
        return f"{change} against the median device, in {item['period']}."
    if "name" not in item:
        return f"{change} since {item['since']}."
    hosts = item["hosts"]
    named = ", ".join(hosts[:10]) + (f" and {len(hosts) - 10} more" if len(hosts) > 10 else "")
    later = "" if all(d["since"] == item["since"] for d in item["devices"]) else " or later"
    return (
        f"{change} since {item['since']}{later}, from {duration(item['before_ns'])} to "
        f"{duration(item['after_ns'])}, on {_counted(len(hosts), 'host')}: {named}. "
        f"That cost {duration(item['lost_ns'])} in the captures of {item['model']}."
    )


def render(answers: Row) -> str:
    lines = heading(answers)
    for section in TITLES:
        if answers[section]:
            lines += ["", title(answers, section)]
        for item in answers[section]:
            lines.append(f"  {printable(subject(item))}")
            said = textwrap.wrap(printable(sentence(item)), 96, break_on_hyphens=False)
            lines += [f"    {line}" for line in said]
    return "\n".join(lines)
