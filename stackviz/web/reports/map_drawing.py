"""The map's lines and beads: a networkx graph that Graphviz draws.

The nodes are pinned, so that they line up with the page's rows of text. Measures are in pixels,
from the top left, and static/css/map.css gives the rows the same heights.
"""

from itertools import pairwise
from typing import Any, NamedTuple
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

import networkx as nx

from stackviz.formats.text import printable
from stackviz.reports.trunk_map import Branch, Stop
from stackviz.web.reports import rendering
from stackviz.web.reports.beads import Bead, beads

STACK_ROW, COMMIT_ROW = 48, 32
_TRUNK_X, _COMMIT_ABOVE_FOOT = 34, 14
_BEADS_BELOW_TOP, _FIRST_BEAD_X = 18, 84
_BEAD_STEP, _COUNT_WIDTH, _FORK_RISE = 21, 16, 16
_LANES, _LANE_STEP = 3, 7  # for the lines from reverts to what they stranded
_BEND = 20
_COMMIT_ICONS = {"landed": "git-merge", "reverted": "undo"}

Point = tuple[float, float]


class Row(NamedTuple):
    """A line of the page: a stack, a commit, or a commit with the lowest of its stacks."""

    stop: Stop
    branch: Branch | None
    has_commit: bool
    is_first: bool  # of its stop

    @property
    def has_label(self) -> bool:
        """The stacks without a stored commit can be many, so their heading comes first."""
        return self.has_commit if self.stop.sha else self.is_first


class DrawnStack(NamedTuple):
    branch: Branch
    bottom: str  # the names of nodes
    top: str


def rows_of(stops: list[Stop]) -> list[Row]:
    rows = []
    for stop in stops:
        last = len(stop.branches) - 1
        own = [Row(stop, each, n == last, n == 0) for n, each in enumerate(stop.branches)]
        rows += own or [Row(stop, None, True, True)]
    return rows


def graph_of(rows: list[Row]) -> "nx.DiGraph[str]":
    """Edges run from parent to child. Each node has a `point`, and each edge a `curve`."""
    graph: nx.DiGraph[str] = nx.DiGraph(height=0, width=_FIRST_BEAD_X, stacks=[])
    commits: list[str] = []
    growing: list[str] = []  # the bottom PRs of the rows since the last commit
    for row in rows:
        top = graph.graph["height"]
        graph.graph["height"] += STACK_ROW if row.branch else COMMIT_ROW
        if row.branch:
            names = _add_stack(graph, beads(row.branch.stack.answer), top + _BEADS_BELOW_TOP)
            growing.append(names[0])
            graph.graph["stacks"].append(DrawnStack(row.branch, names[0], names[-1]))
        if row.has_commit:
            commits.append(row.stop.sha or f"unknown{len(commits)}")
            point = _TRUNK_X, graph.graph["height"] - _COMMIT_ABOVE_FOOT
            graph.add_node(commits[-1], point=point, stop=row.stop)
            while growing:
                _add_stem(graph, commits[-1], growing.pop())
    for upper, lower in pairwise(commits):
        _add_trunk_line(graph, lower, upper)
    _add_reverts(graph)
    return graph


def _add_stack(graph: "nx.DiGraph[str]", line: list[Bead], y: int) -> list[str]:
    def add(bead: Bead, point: Point, under: list[str], kind: str) -> str:
        name = f"pr{bead.pulls[0].number}"
        graph.add_node(name, point=point, bead=bead, kind=kind)
        graph.graph["width"] = max(graph.graph["width"], point[0] + _width(bead))
        for lower in under:
            graph.add_edge(lower, name, curve=[graph.nodes[lower]["point"], point], kind="stem")
        return name

    names: list[str] = []
    x = _FIRST_BEAD_X
    for bead in line:
        names.append(add(bead, (x, y), names[-1:], "bead"))
        for fork in bead.fork:
            add(fork, (x + _BEAD_STEP * 0.6, y - _FORK_RISE), names[-1:], "bead fork")
        x += _width(bead)
    return names


def _width(bead: Bead) -> int:
    return _BEAD_STEP + _COUNT_WIDTH * (len(bead.pulls) > 1)


def _add_stem(graph: "nx.DiGraph[str]", commit: str, bottom: str) -> None:
    """Out of the trunk, up beside it, and round into the stack's row."""
    (x, y), (end_x, end_y) = graph.nodes[commit]["point"], graph.nodes[bottom]["point"]
    middle = (x + end_x) / 2 - 4
    curve = [(x, y), (middle, y), (middle, end_y), (end_x, end_y)]
    graph.add_edge(commit, bottom, curve=curve, kind="stem")


def _add_trunk_line(graph: "nx.DiGraph[str]", lower: str, upper: str) -> None:
    stop = graph.nodes[upper]["stop"]
    kind = "trunk" + " red" * stop.red_below
    kind = kind if graph.nodes[lower]["stop"].sha else "trunk unknown"
    curve = [graph.nodes[lower]["point"], graph.nodes[upper]["point"]]
    graph.add_edge(lower, upper, curve=curve, kind=kind)


def _add_reverts(graph: "nx.DiGraph[str]") -> None:
    """A line from each revert round to the stack that it stranded."""
    pairs = [(each.revert_sha, top) for each, _, top in graph.graph["stacks"] if each.revert_sha]
    left = graph.graph["width"]
    for index, (revert, top) in enumerate(pairs):
        (x, y), (end_x, end_y) = graph.nodes[revert]["point"], graph.nodes[top]["point"]
        lane = left + index % _LANES * _LANE_STEP
        end = end_x + _width(graph.nodes[top]["bead"]) - 10, end_y
        curve = [(x, y), (lane, y), (lane, end_y), end]
        if not graph.has_edge(revert, top):
            graph.add_edge(revert, top, curve=curve, kind="stranded")
    graph.graph["width"] += min(len(pairs), _LANES) * _LANE_STEP


def draw(rows: list[Row], pull_url: str) -> str:
    """SVG for the page. The rows say the same in words, so screen readers skip it."""
    graph = graph_of(rows)
    width, height = graph.graph["width"], graph.graph["height"]
    with rendering.GRAPHVIZ_LOCK:
        svg = rendering.draw_svg(nx.nx_agraph.to_agraph(_for_graphviz(graph)), "nop2")
    root = rendering.for_a_page(svg)
    canvas = root[0]
    # Graphviz's y points up, so its SVG has our coordinates once its own frame is dropped.
    canvas.attrib.pop("transform")
    canvas[:] = [group for group in canvas if group.tag == "g"]
    root.attrib = {"width": f"{width:g}", "height": str(height), "aria-hidden": "true"}
    first_node = next(n for n, group in enumerate(canvas) if group.find(".//a") is not None)
    canvas[first_node:first_node] = [
        path for stack in graph.graph["stacks"] for path in _backdrop(graph, stack)
    ]
    for link in canvas.iter("a"):
        _decorate(link, graph.nodes[link.attrib["href"]], pull_url)
    return ElementTree.tostring(root, encoding="unicode")


def _backdrop(graph: "nx.DiGraph[str]", stack: DrawnStack) -> list[Element]:
    """A capsule in the colour of its verdict, and dots that lead the eye on to its title."""
    (start, y), top = graph.nodes[stack.bottom]["point"], graph.nodes[stack.top]
    end = top["point"][0] + _width(top["bead"]) - _BEAD_STEP
    paths = {
        "leader": f"M{end},{y}H{graph.graph['width']}",
        f"capsule {stack.branch.stack.verdict}": f"M{start},{y}H{end}",
    }
    return [Element("path", {"class": look, "d": path}) for look, path in paths.items()]


def _for_graphviz(graph: "nx.DiGraph[str]") -> "nx.DiGraph[str]":
    """Geometry and class names only: no text from GitHub goes through Graphviz."""
    plain: nx.DiGraph[str] = nx.DiGraph(
        graph={"outputorder": "edgesfirst", "notranslate": "true"},
        node={"shape": "circle", "label": "", "fixedsize": "true"},
        edge={"arrowhead": "none"},
    )
    for name, node in graph.nodes(data=True):
        if stop := node.get("stop"):
            size = 20 if stop.kind in _COMMIT_ICONS else 11
            look = f"stop is-{stop.kind} ci-{stop.ci_state}" + " ours" * stop.in_scope
        else:
            size, look = 16, f"{node['kind']} {node['bead'].mark.colour}"
        x, y = node["point"]
        plain.add_node(name, href=name, pos=(x, -y), width=size / 72, **{"class": look})
    for lower, upper, edge in graph.edges(data=True):
        spline = " ".join(f"{x:g},{-y:g}" for x, y in _rounded(edge["curve"]))
        plain.add_edge(lower, upper, pos=spline, **{"class": edge["kind"]})
    return plain


def _rounded(corners: list[Point]) -> list[Point]:
    """A line through these points, with round corners, as the control points of cubic curves."""
    points = corners[:1]
    for before, corner, after in zip(corners, corners[1:], corners[2:], strict=False):
        start, end = _towards(corner, before), _towards(corner, after)
        points += [points[-1], start, start, corner, corner, end]
    return [*points, points[-1], corners[-1], corners[-1]]


def _towards(corner: Point, other: Point) -> Point:
    dx, dy = other[0] - corner[0], other[1] - corner[1]
    share = min(_BEND / (abs(dx) + abs(dy) or 1), 0.5)
    return corner[0] + dx * share, corner[1] + dy * share


def _decorate(link: Element, node: dict[str, Any], pull_url: str) -> None:
    """Add what Graphviz cannot: icons, counts and links that htmx follows."""
    x, y = node["point"]
    link.attrib = {}
    if bead := node.get("bead"):
        number, tooltip = bead.pulls[0].number, bead.tooltip
        rendering.add_icon(link, bead.mark.icon, x, y, 12 if "fork" in node["kind"] else 16)
        if len(bead.pulls) > 1:
            SubElement(link, "text", x=f"{x + 10:g}", y=f"{y + 4:g}").text = str(len(bead.pulls))
    else:
        stop = node["stop"]
        number, tooltip = stop.pull, f"{stop.sha[:7]} {stop.title}".strip()
        if stop.kind in _COMMIT_ICONS:
            rendering.add_icon(link, _COMMIT_ICONS[stop.kind], x, y, 12)
        if stop.hidden:
            count = SubElement(link, "text", x=f"{x - 8}", y=f"{y + 22}")
            count.text = f"+{stop.hidden}"
            tooltip += f". Under it, {stop.hidden} more not drawn"
            tooltip += f", {stop.hidden_failing} failing" * bool(stop.hidden_failing)
    SubElement(link, "title").text = printable(tooltip)
    if number:
        link.attrib = dict.fromkeys(["href", "hx-get"], f"{pull_url}{number}") | {"tabindex": "-1"}
