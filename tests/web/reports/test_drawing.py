import random
import re
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations, pairwise
from xml.etree import ElementTree

import pygraphviz
import pytest

from stackviz.rules.answers import CI, Event, Member, PullAnswer, StackAnswer
from stackviz.web.reports import drawing, rendering
from tests.factories import pull
from tests.web.board.pages import ROOT, save, stack_id
from tests.web.html import parse, text
from tests.web.reports.reading import HOSTILE

SVG = "{http://www.w3.org/2000/svg}"


def member(number, under=None, title="Change", lane=0):
    return Member(
        number=number,
        title=title,
        author="ann",
        state="open",
        parent=under,
        under=under,
        lane=lane,
        ci_state="passing",
        tone="passing",
        note="approved",
    )


def answer(number, **fields):
    return PullAnswer(
        number=number,
        title="",
        author="",
        state="open",
        draft=False,
        parent=None,
        ci=CI(),
        **fields,
    )


def draw(members, pulls=(), **fields):
    stack = StackAnswer(title="", author="", verdict="ready", summary="", pulls=members, **fields)
    source = drawing.dot(stack, pulls, "main", "/o/r/pull/")
    return source, ElementTree.fromstring(drawing.inline(source, stack))


def edges(source):
    found = pygraphviz.AGraph(string=source).edges()
    return {tuple(end.partition("_")[0] for end in edge) for edge in found}


def boxes(root):
    for link in root.iterfind(".//a[@data-pull]"):
        points = [float(n) for n in re.findall(r"-?[\d.]+", link.find("path").get("d"))]
        yield min(points[::2]), min(points[1::2]), max(points[::2]), max(points[1::2])


def overlap(a, b):
    return a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3]


def test_hostile_titles_draw_as_text_from_eight_threads():
    def drawn(title):
        source, page = draw([member(1, title=title)])
        file = ElementTree.fromstring(rendering.dot_to_svg(source))
        assert {each.tag for each in page.iter()} <= {
            *("svg", "g", "a", "path", "polygon", "text", "title", "use")
        }
        assert len(page.findall(".//a")) == 1
        return page.findall(".//a/text")[1].text, file.findall(f".//{SVG}a/{SVG}text")[1].text

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        with ThreadPoolExecutor(8) as threads:
            results = list(threads.map(drawn, HOSTILE * 16))
    finally:
        sys.setswitchinterval(interval)
    assert results == [(title, title) for title in HOSTILE * 16]


@pytest.mark.parametrize("title", ["a\0b", "a\x1b\nb", "a\ud800b", "a\uffffb", "a\u202eb"])
def test_what_cannot_be_drawn_becomes_a_space(title):
    assert draw([member(1, title=title)])[1].findall(".//a/text")[1].text == "a b"


@pytest.mark.parametrize("depth", [1, 13])
def test_a_title_cut_short_at_any_place_stays_text(depth):
    for length in range(80, 130):
        title = "x" * length + '\\"&<' * 3
        _, page = draw([member(n, n - 1 or None, title) for n in range(1, depth + 1)])
        assert page.findtext(".//a[@data-pull='1']/title") == f"#1 {title}"


def test_41_prs_are_one_even_column_with_the_top_first():
    _, page = draw([member(n, n - 1 or None, "A fairly long title " * 9) for n in range(1, 42)])

    links = page.findall(".//a")
    assert [link.get("data-pull") for link in links] == [str(n) for n in range(41, 0, -1)]
    assert all(link.findtext("text[@class='state']") == "approved" for link in links)
    assert len({(box[0], box[2]) for box in boxes(page)}) == 1
    assert int(page.get("width")) < 850
    assert int(page.get("height")) < 42 * 45


@pytest.mark.parametrize("seed", range(25))
def test_random_trees_keep_every_edge_and_never_overlap(seed):
    rng = random.Random(seed)
    size = rng.randint(1, 41)
    under = {n: rng.choice([n - 1] * 5 + [rng.randrange(n)]) or None for n in range(1, size + 1)}
    relands = {rng.randint(1, size): rng.randint(1, size + 5) for _ in range(3)}
    source, page = draw(
        [member(n, below, lane=int((below or 0) != n - 1)) for n, below in under.items()],
        [answer(n, reland_of=relands.get(n)) for n in under],
        landable=[n for n in under if n <= size // 3],
    )

    assert edges(source) == {
        *((f"pr{n}", f"pr{below}" if below else "trunk") for n, below in under.items()),
        *((f"pr{n}", f"pr{original}") for n, original in relands.items()),
    }
    drawn = list(boxes(page))
    assert len(drawn) == size
    assert not any(overlap(*pair) for pair in combinations(drawn, 2))


@pytest.mark.parametrize(("tips", "depth"), [(2, 1), (3, 4), (5, 8), (12, 1), (30, 2)])
@pytest.mark.parametrize("landable", [[], [1]])
def test_a_wide_fork_has_its_root_where_the_page_opens(tips, depth, landable):
    members = [member(1)]
    for tip in range(tips):
        numbers = [100 * (tip + 1) + level for level in range(depth)]
        lane = int(tip < tips - 1)  # the main line comes last
        members += [member(n, under, lane=lane) for under, n in pairwise([1, *numbers])]
    _, page = draw(members, landable=landable)

    numbers = [link.get("data-pull") for link in page.iterfind(".//a[@data-pull]")]
    placed = dict(zip(numbers, boxes(page), strict=True))
    left, top, *_ = placed["1"]
    assert left < 140
    if depth < tips - 1 > 2:  # drawn sideways
        assert top - min(box[1] for box in placed.values()) < 80


def test_relands_link_both_ways_and_to_the_same_pr():
    again = [Event(kind="landed", reland=True)]
    source, page = draw(
        [member(5), member(6, 5), member(7, 6)],
        [answer(5, reland_of=2), answer(6, relanded_as=[9]), answer(7, events=again)],
    )

    assert {("pr5", "pr2"), ("pr9", "pr6"), ("pr7", "pr7")} < edges(source)
    assert len(page.findall(".//g[@class='edge reland']")) == 3
    outside = page.findall(".//g[@class='node outside']//a")
    assert [link.attrib for link in outside] == [{"href": "/o/r/pull/9"}, {"href": "/o/r/pull/2"}]


def test_a_reland_far_down_the_stack_gets_a_short_edge_to_a_stand_in():
    members = [member(n, n - 1 or None) for n in range(1, 21)]
    _, page = draw(members, [answer(20, reland_of=1), answer(9, reland_of=8)])

    assert [text.text for text in page.iterfind(".//g[@class='node outside']//text")] == ["#1"]
    assert len(page.findall(".//a[@data-pull='1']")) == 1


def test_relands_between_siblings_do_not_abort_graphviz():
    members = [member(1), *(member(n, 1, lane=1) for n in range(2, 121))]
    _, page = draw(members, [answer(n, reland_of=n - 4) for n in range(6, 121)])
    assert len(page.findall(".//g[@class='node outside']")) == 115


def test_the_page_marks_only_the_root_blocker_and_links_into_the_pane(client, busy):
    page = parse(client.get(f"{ROOT}stack/{stack_id(1)}/graph"))

    assert [(node["class"][1], node.a["href"]) for node in page.select(".node:has(a)")] == [
        ("inherited", "?pull=3"),
        ("blocked", "?pull=2"),
        ("ready", "?pull=1"),
    ]
    assert text(page.select_one(".ready .state")) == "#1 · can land"
    assert "dashed because the order is inferred" in text(page)
    assert not page.select("[style]")


def test_the_page_follows_a_change(client, busy):
    address = f"{ROOT}stack/{stack_id(10)}/graph"
    assert "Renamed" not in client.get(address).text
    save(busy, [pull(10, title="Renamed")])
    assert "<title>#10 Renamed</title>" in client.get(address).text


def test_downloads_stand_alone(client, busy, settings):
    address = f"{ROOT}stack/{stack_id(1)}/graph"
    svg, dot = client.get(f"{address}.svg"), client.get(f"{address}.dot")

    assert svg["Content-Disposition"] == f'attachment; filename="stack-{stack_id(1)}.svg"'
    red = ElementTree.fromstring(svg.content).find(f".//{SVG}g[@class='node blocked']//{SVG}path")
    assert red.get("stroke") == "#cf222e"
    assert f"{settings.GITHUB_WEB_URL}{ROOT}pull/2" in svg.text
    assert "/static/" not in svg.text
    assert edges(dot.text) == {("pr3", "pr2"), ("pr2", "pr1"), ("pr1", "trunk")}
