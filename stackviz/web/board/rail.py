"""The lines that join a stack's PRs, as `git log --graph` draws them, as SVG paths."""

from typing import NamedTuple

from stackviz.rules.answers import Member

LANES = 5  # static/css/stack.css places this many; further forks share the last
_PITCH = 16  # between lanes. A path is 32 high, and its PR's dot is in the middle.


class Segment(NamedTuple):
    lane: int
    path: str
    onward: str  # the path of a row without a PR, just below this one


def segments(members: list[Member]) -> dict[int | None, Segment]:
    """By PR number, and None for the trunk."""
    found: dict[int | None, Segment] = {}
    heading: dict[int | None, set[int]] = {}  # the lanes that run down to each PR
    for member in reversed(members):
        lane = min(member.lane, LANES - 1)
        arriving = heading.pop(member.number, set())
        passing = set().union(*heading.values()) - {lane}
        heading.setdefault(member.under, set()).add(lane)
        path = f"{_through(passing)}{_arrivals(arriving, lane)}M{_x(lane)} 16V32"
        found[member.number] = Segment(lane, path, _through({*passing, lane}))
    found[None] = Segment(0, _arrivals(heading.get(None, set()), 0), "")
    return found


def _x(lane: int) -> int:
    return _PITCH * lane + _PITCH // 2


def _through(lanes: set[int]) -> str:
    return "".join(f"M{_x(lane)} 0V32" for lane in sorted(lanes))


def _arrivals(sources: set[int], lane: int) -> str:
    return "".join(_arrival(source, lane) for source in sorted(sources))


def _arrival(source: int, lane: int) -> str:
    if source == lane:
        return f"M{_x(lane)} 0V16"
    return f"M{_x(source)} 0V9q0 7 {-7 if source > lane else 7} 7H{_x(lane)}"
