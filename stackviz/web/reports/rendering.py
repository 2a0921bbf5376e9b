"""Running Graphviz, and making its SVG fit for a page."""

import threading
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

import pygraphviz
from django.templatetags.static import static

# Graphviz keeps global state, and aborts the process when two threads use it.
GRAPHVIZ_LOCK = threading.RLock()


def draw_svg(graph: pygraphviz.AGraph, program: str = "dot") -> bytes:
    """Closes the graph. Making it needs the lock too."""
    with GRAPHVIZ_LOCK:
        try:
            return graph.draw(format="svg", prog=program)
        finally:
            graph.close()


def dot_to_svg(source: str) -> bytes:
    with GRAPHVIZ_LOCK:
        return draw_svg(pygraphviz.AGraph(string=source))


def for_a_page(svg: bytes) -> Element:
    """Without namespaces, Graphviz's own ids and tooltips, and with a pixel for each point."""
    root = ElementTree.fromstring(svg)
    for element in root.iter():
        element.tag = _local(element.tag)
        element.attrib = {_local(name): value for name, value in element.attrib.items()}
    for group in root.iter("g"):
        group.attrib.pop("id", None)
        group[:] = [child for child in group if child.tag != "title"]
    root.attrib |= {name: root.attrib[name].removesuffix("pt") for name in ("width", "height")}
    return root


def add_icon(parent: Element, name: str, x: float, y: float, size: int = 16) -> None:
    """Centred on a point."""
    place = {"x": x - size / 2, "y": y - size / 2, "width": size, "height": size}
    icon = SubElement(parent, "use", {key: f"{value:g}" for key, value in place.items()})
    icon.set("href", f"{static('vendor/octicons.svg')}#{name}")


def _local(name: str) -> str:
    return name.rpartition("}")[2]
