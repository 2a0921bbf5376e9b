"""A stack as a Graphviz graph: DOT, an SVG file that stands alone, and SVG for the page."""

import textwrap
import threading
from collections.abc import Iterable
from itertools import accumulate
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

import graphviz
import pygraphviz
from django.conf import settings

from stackviz.formats.text import one_line, printable
from stackviz.rules.answers import Member, PullAnswer, StackAnswer
from stackviz.web.templatetags.ui import LOOKS

# Graphviz keeps global state, and aborts the process when two threads use it.
_GRAPHVIZ = threading.Lock()

_ROOMY_UP_TO = 12
_NEAR = 3
_LINE_LENGTH = 42
_CARD_INCHES = 4.7
_ROW_INCHES = 8.8
_GREY = "#59636e"
_COLOURS = {
    ("#cf222e", "#fff5f4"): ("blocked", "reverted"),
    ("#9a6700", "#fffbe6"): ("pending",),
    ("#8250df", "#faf6ff"): ("landing", "landed"),
}
_PAINT = {tone: colours for colours, tones in _COLOURS.items() for tone in tones}


def dot(stack: StackAnswer, pulls: Iterable[PullAnswer], trunk: str, pull_url: str) -> str:
    """`pull_url` is the address of a PR without its number."""
    roomy = _is_roomy(stack)
    font = {"fontname": "Helvetica", "fontsize": "12", "fontcolor": "#1f2328"}
    graph = graphviz.Digraph(
        "stack",
        graph_attr={**font, "ranksep": "0.32" if roomy else "0.16", "nodesep": "0.3", "pad": "0.1"},
        node_attr={**font, "shape": "box", "style": "rounded,filled", "height": "0.4"},
        edge_attr={**font, "color": _GREY, "arrowsize": "0.6"},
    )
    graph.attr("node", color=_GREY, fillcolor="#f6f8fa")
    graph.node("trunk", _escape(trunk), group="0", **{"class": "trunk"})
    with graph.subgraph(name="cluster_landable") as landable:
        landable.attr(label="Can land now", labeljust="l", labelloc="b")
        landable.attr(fontcolor="#1a7f37", style="rounded,dashed", color="#1a7f37")
        for member in stack.pulls:
            framed = member.number in stack.landable and stack.verdict != "landing"
            _add_node(landable if framed else graph, member, pull_url, roomy)
    for member in stack.pulls:
        graph.edge(
            f"pr{member.number}",
            f"pr{member.under}" if member.under else "trunk",
            style="dashed" if stack.order_inferred and member.under else "solid",
        )
    under = {member.number: member.under for member in stack.pulls}
    for pair in _relands(list(pulls)):
        _add_reland(graph, pair, under, pull_url)
    return graph.source


def _is_roomy(stack: StackAnswer) -> bool:
    """A deep stack gets one wide line a PR, unless forks need the width."""
    return len(stack.pulls) <= _ROOMY_UP_TO or any(member.lane for member in stack.pulls)


def _escape(text: str) -> str:
    return graphviz.escape(printable(text).replace("&", "&amp;"))


def _state(member: Member) -> str:
    return one_line(member.note or LOOKS[member.tone][1], 32)


def _label(member: Member, roomy: bool) -> list[str]:
    title = printable(member.title or "Not seen yet")
    if not roomy:
        return [f"#{member.number} {one_line(title, _LINE_LENGTH + 12)} · {_state(member)}"]
    lines = textwrap.wrap(title, _LINE_LENGTH, max_lines=2, placeholder="…")
    return [f"#{member.number} · {_state(member)}", *lines]


def _add_node(graph: graphviz.Digraph, member: Member, pull_url: str, roomy: bool) -> None:
    stroke, fill = _PAINT.get(member.tone, (_GREY, "#f6f8fa"))
    graph.node(
        f"pr{member.number}",
        "".join(rf"{_escape(line)}\l" for line in _label(member, roomy)),
        href=f"{pull_url}{member.number}",
        tooltip=f"#{member.number}",
        color=stroke,
        fillcolor=fill,
        width=str(_CARD_INCHES if roomy else _ROW_INCHES),
        margin="0.45,0.14" if roomy else "0.45,0.05",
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


def svg(source: str) -> bytes:
    with _GRAPHVIZ:
        graph = pygraphviz.AGraph(string=source)
        try:
            return graph.draw(format="svg", prog="dot")
        finally:
            graph.close()


def inline(source: str, stack: StackAnswer) -> str:
    """SVG that the stylesheet themes, and whose links fill the pane."""
    root = ElementTree.fromstring(svg(source))
    for element in root.iter():
        element.tag = _local(element.tag)
        element.attrib = {_local(name): value for name, value in element.attrib.items()}
    for group in root.iter("g"):
        group.attrib.pop("id", None)
        group[:] = [child for child in group if child.tag != "title"]
    members = {str(member.number): member for member in stack.pulls}
    roomy = _is_roomy(stack)
    for node in root[0]:
        for link in node.findall("g/a"):
            link.attrib.pop("title", None)
            if node.get("class") != "node outside":
                _add_details(link, members[link.attrib["href"].rpartition("/")[2]], roomy)
    root[0][:] = sorted(root[0], key=_reading_order)
    root.attrib |= {name: root.attrib[name].removesuffix("pt") for name in ("width", "height")}
    root.attrib |= {"role": "group", "aria-label": "The stack as a graph"}
    return ElementTree.tostring(root, encoding="unicode")


def _local(name: str) -> str:
    return name.rpartition("}")[2]


def _add_details(link: Element, member: Member, roomy: bool) -> None:
    """Add what Graphviz cannot: the icon, the hooks for the pane, and a state in its own colour."""
    link.attrib |= {"id": f"node-{member.number}", "data-pull": str(member.number), "data-row": ""}
    # htmx boosts no links inside an SVG.
    link.attrib |= dict.fromkeys(["href", "hx-get"], f"?pull={member.number}")
    first = link.findall("text")[0]
    x, y = float(first.attrib["x"]), float(first.attrib["y"])
    icon = f"{settings.STATIC_URL}vendor/octicons.svg#{LOOKS[member.tone][0]}"
    SubElement(link, "use", href=icon, x=f"{x - 22:g}", y=f"{y - 12.5:g}", width="16", height="16")
    state = first
    if not roomy:
        first.text = (first.text or "").removesuffix(f" · {_state(member)}")
        place = {"x": f"{x + _ROW_INCHES * 72 - 46:g}", "y": f"{y:g}", "text-anchor": "end"}
        state = SubElement(link, "text", place)
        state.text = _state(member)
    state.set("class", "state")
    SubElement(link, "title").text = printable(f"#{member.number} {member.title or ''}")


def _reading_order(group: Element) -> tuple[bool, float]:
    """Links come last and from the top down, which is how Tab and j walk them."""
    text = group.find(".//a/text")
    return (False, 0) if text is None else (True, float(text.attrib["y"]))
