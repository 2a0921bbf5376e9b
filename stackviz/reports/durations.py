"""Summing up lengths of time."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable
from statistics import median

from msgspec import Struct

_HOUR = 3600
BANDS = ["Under 4 hours", "4 to 24 hours", "1 to 3 days", "3 to 7 days", "Over a week"]
_BAND_ENDS = [4 * _HOUR, 24 * _HOUR, 72 * _HOUR, 168 * _HOUR]


class Durations(Struct):
    """Lengths of time, in seconds."""

    median: int
    p90: int  # nine in ten are at most this long
    longest: int
    bands: dict[str, int]


def summarise(seconds: Iterable[float]) -> Durations | None:
    ordered = sorted(max(int(each), 0) for each in seconds)
    if not ordered:
        return None
    counts = Counter(bisect_right(_BAND_ENDS, each) for each in ordered)
    return Durations(
        median=int(median(ordered)),
        p90=ordered[(len(ordered) * 9 - 1) // 10],
        longest=ordered[-1],
        bands={label: counts[band] for band, label in enumerate(BANDS)},
    )
