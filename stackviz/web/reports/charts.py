"""Numbers for charts. The templates draw them as SVG, in percent, so that they fit any width."""

from typing import NamedTuple

_HOUR = 3600


class Bar(NamedTuple):
    label: str
    value: int
    size: str  # "42.5%"
    start: str = "0%"


def percent(value: float, whole: float) -> str:
    return f"{100 * value / (whole or 1):.2f}%"


def span(seconds: float) -> str:
    """Finer than a row's age, which would call 47 hours one day."""
    if seconds < _HOUR:
        return f"{seconds / 60:.0f} min"
    hours = seconds / _HOUR
    return f"{hours:.0f} h" if hours < 48 else f"{hours / 24:.{int(hours < 2400)}f} d"


def bars(values: dict[str, int]) -> list[Bar]:
    longest = max(values.values(), default=0)
    return [Bar(label, value, percent(value, longest)) for label, value in values.items()]


def stacked(values: dict[str, int], whole: int) -> list[Bar]:
    """Bars laid end to end."""
    found, start = [], 0
    for label, value in values.items():
        found.append(Bar(label, value, percent(value, whole), percent(start, whole)))
        start += value
    return found


def sparkline(values: list[int]) -> str:
    """An SVG path of bars, 6 px apart and up to 20 px high. A zero is a thin line.

    One bar alone shows no trend, so it gives no path.
    """
    if sum(map(bool, values)) < 2:
        return ""
    scale = 20 / max(*values, 3)
    heights = [max(3, round(value * scale)) if value else 1 for value in values]
    return "".join(f"M{6 * n} 20h4v-{height}h-4z" for n, height in enumerate(heights))
