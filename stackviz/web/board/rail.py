"""The lines that join a stack's PRs, as `git log --graph` draws them."""

from functools import lru_cache
from typing import NamedTuple

from django.utils.html import format_html
from django.utils.safestring import SafeString

from stackviz.rules.answers import Member, Tone
from stackviz.web.templatetags.ui import LOOKS, glyph, icon

LANES = 5  # static/css/board.css places this many; further forks share the last
_PITCH = 16  # between lanes. A row is 32 high, with its glyph between 7 and 25.


class Rail(NamedTuple):
    stops: list[tuple[SafeString, Tone, str, str, SafeString]]  # number, tone, title, note, drawing
    trunk: SafeString
    lanes: int


def draw(members: list[Member]) -> Rail:
    """The top PR comes first."""
    stops = []
    heading: dict[int | None, set[int]] = {}  # the lanes that run down to each PR
    for member in reversed(members):
        lane = min(member.lane, LANES - 1)
        arriving = heading.pop(member.number, set())
        passing = set().union(*heading.values()) - {lane}
        heading.setdefault(member.under, set()).add(lane)
        path = "".join(f"M{_x(other)} 0V32" for other in sorted(passing))
        path += f"{_arrivals(arriving, lane)}M{_x(lane)} 25V32"
        number, title = SafeString(member.number), member.title or "Not fetched"
        stops.append((number, member.tone, title, member.note, _drawing(path, lane, member.tone)))
    trunk = _drawing(_arrivals(heading.get(None, set()), 0), 0, None)
    return Rail(stops, trunk, min(max(member.lane for member in members) + 1, LANES))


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


def _arrivals(sources: set[int], lane: int) -> str:
    return "".join(_arrival(source, lane) for source in sorted(sources))


def _arrival(source: int, lane: int) -> str:
    if source == lane:
        return f"M{_x(lane)} 0V7"
    side = 1 if source > lane else -1
    return f"M{_x(source)} 0V9q0 7 {-7 * side} 7H{_x(lane) + 9 * side}"
