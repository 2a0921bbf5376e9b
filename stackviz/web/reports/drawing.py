"""A stack as a Graphviz graph: DOT, an SVG file that stands alone, and SVG for the page."""

import math
import textwrap
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import accumulate
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

import graphviz
import networkx as nx
from msgspec.structs import replace

from stackviz.formats.text import one_line, printable
from stackviz.rules.answers import Member, PullAnswer, StackAnswer
from stackviz.web.reports import rendering
from stackviz.web.templatetags.ui import LOOKS

_NEAR = 3  # steps down, within which a reland's arrow goes to the PR itself
_LONG_STACK = 12
_MOST_SIDE_BY_SIDE = 3
_NARROWEST, _WIDEST_BY_TIPS = 330, {1: 820, 2: 480}  # boxes, in points
_STATE_LENGTH = 32
_POINTS_A_LETTER, _PADDING = 6.4, 64
_GREY = "#59636e"
_COLOURS = {
    ("#cf222e", "#fff5f4"): ("blocked", "reverted"),
    ("#1a7f37", "#effcf2"): ("ready",),
    ("#9a6700", "#fffbe6"): ("pending",),
    ("#8250df", "#faf6ff"): ("landing", "landed"),
}
_PAINT = {tone: colours for colours, tones in _COLOURS.items() for tone in tones}


@dataclass(frozen=True)
class Boxes:
    """The shape of a stack's boxes, which are as wide as its titles need and the page allows."""

    width: int  # in points
    one_line: bool = False
    sideways: bool = False  # the trunk is at the left, and a fork's branches are under each other

    @classmethod
    def of(cls, stack: StackAnswer) -> "Boxes":
        tree: nx.DiGraph[int] = nx.DiGraph((each.under or 0, each.number) for each in stack.pulls)
        tips = sum(not tree.succ[number] for number in tree)
        is_long = tips == 1 and len(stack.pulls) > _LONG_STACK
        sideways = tips > _MOST_SIDE_BY_SIDE and nx.dag_longest_path_length(tree) < tips
        letters = max(len(_label(each, 200, is_long)[-1]) for each in stack.pulls)
        needed = math.ceil(letters * _POINTS_A_LETTER) + _PADDING
        widest = _WIDEST_BY_TIPS.get(tips, _NARROWEST + 60)
        return cls(min(max(needed, _NARROWEST), widest), is_long, sideways)

    @property
    def letters(self) -> int:
        """How many fit on a line."""
        return int((self.width - _PADDING) / _POINTS_A_LETTER)


def dot(stack: StackAnswer, pulls: Iterable[PullAnswer], trunk: str, pull_url: str) -> str:
    """`pull_url` is the URL of a PR without its number."""
    boxes = Boxes.of(stack)
    font = {"fontname": "Helvetica", "fontsize": "12", "fontcolor": "#1f2328"}
    spacing = {"ranksep": "0.16" if boxes.one_line else "0.32", "nodesep": "0.25", "pad": "0.1"}
    graph = graphviz.Digraph(
        "stack",
        graph_attr={**font, **spacing, "rankdir": "RL" if boxes.sideways else "TB"},
        node_attr={**font, "shape": "box", "style": "rounded,filled", "height": "0.4"},
        edge_attr={**font, "color": _GREY, "arrowsize": "0.6"},
    )
    graph.attr("node", ordering="in", color=_GREY, fillcolor="#f6f8fa")
    graph.node("trunk", _escape(trunk), group="0", **{"class": "trunk"})
    for member in _members(stack):
        _add_node(graph, member, pull_url, boxes)
    # The main line comes first, so the root is in the corner where a wide drawing opens.
    for member in sorted(stack.pulls, key=lambda member: member.lane):
        graph.edge(
            f"pr{member.number}",
            f"pr{member.under}" if member.under else "trunk",
            style="dashed" if stack.order_inferred and member.under else "solid",
            weight="1" if member.lane else str(10 * len(stack.pulls)),  # keeps it straight
        )
    under = {member.number: member.under for member in stack.pulls}
    for pair in _relands(list(pulls)):
        _add_reland(graph, pair, under, pull_url)
    return graph.source


def _members(stack: StackAnswer) -> list[Member]:
    """Those that can land now look as a ready stack does."""
    landable = stack.landable
    return [
        replace(member, tone="ready", note="can land") if member.number in landable else member
        for member in stack.pulls
    ]


def _escape(text: str) -> str:
    return graphviz.escape(printable(text).replace("&", "&amp;"))


def _state(member: Member) -> str:
    return one_line(member.note or LOOKS[member.tone][1], _STATE_LENGTH)


def _label(member: Member, letters: int, on_one_line: bool) -> list[str]:
    title = printable(member.title or "Not read yet")
    if on_one_line:
        room = letters - len(f"#{member.number}  · {_state(member)}")
        return [f"#{member.number} {one_line(title, room)} · {_state(member)}"]
    lines = textwrap.wrap(title, letters, max_lines=2, placeholder="…")
    return [f"#{member.number} · {_state(member)}", *lines]


def _add_node(graph: graphviz.Digraph, member: Member, pull_url: str, boxes: Boxes) -> None:
    stroke, fill = _PAINT.get(member.tone, (_GREY, "#f6f8fa"))
    graph.node(
        f"pr{member.number}",
        "".join(rf"{_escape(line)}\l" for line in _label(member, boxes.letters, boxes.one_line)),
        href=f"{pull_url}{member.number}",
        tooltip=f"#{member.number}",
        color=stroke,
        fillcolor=fill,
        width=f"{boxes.width / 72:.2f}",
        margin="0.45,0.05" if boxes.one_line else "0.45,0.14",
        group=str(member.lane),
        **{"class": member.tone},
    )


def _relands(pulls: list[PullAnswer]) -> list[tuple[int, int]]:
    """Pairs of a reland and the PR that it brings back, which may be itself."""
    pairs = {(pull.number, pull.reland_of) for pull in pulls if pull.reland_of}
    landed_twice = {pull.number for pull in pulls if any(event.reland for event in pull.events)}
    pairs |= {(number, number) for number in landed_twice - {reland for reland, _ in pairs}}
    pairs |= {(reland, pull.number) for pull in pulls for reland in pull.relanded_as}
    return sorted(pairs)


def _add_reland(
    graph: graphviz.Digraph, pair: tuple[int, int], under: dict[int, int | None], pull_url: str
) -> None:
    """Unless the original is a few steps straight down, a small box stands in for one end.

    Many long edges take Graphviz minutes to route, and labelled edges between PRs of one rank
    can fail an assertion in it, which ends the process.
    """
    ends = [f"pr{number}" for number in pair]
    reland, original = pair
    below = accumulate(range(_NEAR), lambda n, _: under.get(n) or n, initial=reland)
    near = original in below
    if not near:
        far = int(reland in under)
        ends[far] += f"_for_{pair[1 - far]}"
        graph.node(
            ends[far],
            f"#{pair[far]}",
            href=f"{pull_url}{pair[far]}",
            style="rounded,dashed,filled",
            **{"class": "outside"},
        )
    graph.edge(
        ends[0],
        ends[1],
        " relanded" if reland == original else " reland of ",
        style="dashed",
        color="#8250df",
        fontcolor="#8250df",
        constraint="false" if near else "true",
        **{"class": "reland"},
    )


def inline(source: str, stack: StackAnswer) -> str:
    """SVG that the stylesheet themes, and whose links fill the pane."""
    root = rendering.for_a_page(rendering.dot_to_svg(source))
    members = {str(member.number): member for member in _members(stack)}
    boxes = Boxes.of(stack)
    for node in root[0]:
        for link in node.findall("g/a"):
            link.attrib.pop("title", None)
            if node.get("class") != "node outside":
                _add_details(link, members[link.attrib["href"].rpartition("/")[2]], boxes)
    root[0][:] = sorted(root[0], key=_reading_order)
    root.attrib |= {"role": "group", "aria-label": "The stack as a graph"}
    return ElementTree.tostring(root, encoding="unicode")


def _add_details(link: Element, member: Member, boxes: Boxes) -> None:
    """Add what Graphviz cannot: the icon, the hooks for the pane, and a state in its own colour."""
    link.attrib |= {"id": f"node-{member.number}", "data-pull": str(member.number), "data-row": ""}
    # htmx boosts no links inside an SVG.
    link.attrib |= dict.fromkeys(["href", "hx-get"], f"?pull={member.number}")
    first = link.findall("text")[0]
    x, y = float(first.attrib["x"]), float(first.attrib["y"])
    rendering.add_icon(link, LOOKS[member.tone][0], x - 14, y - 4.5)
    state = first
    if boxes.one_line:
        first.text = (first.text or "").removesuffix(f" · {_state(member)}")
        place = {"x": f"{x + boxes.width - 46:g}", "y": f"{y:g}", "text-anchor": "end"}
        state = SubElement(link, "text", place)
        state.text = _state(member)
    state.set("class", "state")
    SubElement(link, "title").text = printable(f"#{member.number} {member.title or ''}")


def _reading_order(group: Element) -> tuple[bool, float]:
    """Links come last and from the top down, which is how Tab and j walk them."""
    text = group.find(".//a/text")
    return (False, 0) if text is None else (True, float(text.attrib["y"]))
