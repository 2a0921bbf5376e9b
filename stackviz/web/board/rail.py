"""The lines that join a stack's PRs, as `git log --graph` draws them."""

from functools import lru_cache
from typing import NamedTuple

from django.utils.html import format_html
from django.utils.safestring import SafeString

from stackviz.rules.answers import Member
from stackviz.web.templatetags.ui import LOOKS, glyph, icon

LANES = 5  # static/css/board.css places this many; further forks share the last
_PITCH = 16  # between lanes. A row is 32 high, with its glyph between 7 and 25.


class Stop(NamedTuple):
    member: Member | None  # None for the trunk
    number: str
    drawing: SafeString


def stops(members: list[Member]) -> list[Stop]:
    """The rows of the rail: the top PR first and the trunk last."""
    rows = []
    heading: dict[int | None, set[int]] = {}  # the lanes that run down to each PR
    for member in [*reversed(members), None]:
        lane = min(member.lane, LANES - 1) if member else 0
        arriving = heading.pop(member.number if member else None, set())
        passing = set().union(*heading.values()) if member else set()
        path = [f"M{_x(other)} 0V32" for other in sorted(passing - {lane})]
        path += [_arrival(other, lane) for other in sorted(arriving)]
        if member:
            heading.setdefault(member.under, set()).add(lane)
            path.append(f"M{_x(lane)} 25V32")
        drawing = _drawing("".join(path), lane, member.tone if member else None)
        rows.append(Stop(member, str(member.number) if member else "", drawing))
    return rows


@lru_cache(maxsize=1024)
def _drawing(path: str, lane: int, tone: str | None) -> SafeString:
    return format_html(
        '<span class="track lane-{}" role="img" title="{}"><svg class="lines" viewBox="0 0 80 32" '
        'preserveAspectRatio="none"><path d="{}"/></svg>{}</span>',
        lane,
        LOOKS[tone][1] if tone else "Trunk",
        path,
        glyph(tone) if tone else icon("git-branch", "muted"),
    )


def _x(lane: int) -> int:
    return _PITCH * lane + _PITCH // 2


def _arrival(source: int, lane: int) -> str:
    if source == lane:
        return f"M{_x(lane)} 0V7"
    side = 1 if source > lane else -1
    return f"M{_x(source)} 0V9q0 7 {-7 * side} 7H{_x(lane) + 9 * side}"
