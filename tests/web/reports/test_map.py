import random
from itertools import combinations, pairwise
from math import dist

import pytest

from stackviz.reports import trunk_map as maps
from stackviz.rules.answers import StackAnswer
from stackviz.snapshot import CommitSnapshot, CommitState
from stackviz.stacks import search, trunk, trunk_state
from stackviz.web.reports import beads, map_drawing
from tests.factories import REPO, ancestry, at, comment, pull, sha
from tests.web.board.pages import ROOT, save
from tests.web.html import attributes, parse, text, texts
from tests.web.reports.reading import HOSTILE, words
from tests.web.reports.test_drawing import member

PAGE = f"{ROOT}map"
DAY = 1440


def commit(index, minutes, message="Tidy"):
    return CommitSnapshot(oid=sha(index, 0xC0), message=message, committed_at=at(minutes))


def store_trunk(repository, commits, failing=()):
    """Oldest first. `failing` holds indexes."""
    trunk.save_commits(repository, commits[::-1], quiet=True)
    states = [
        CommitState(sha=each.oid, state="failing" if index in failing else "passing")
        for index, each in enumerate(commits)
    ]
    trunk_state.save_states(repository, states[::-1])


def based_on(base_sha, *numbers, **fields):
    pulls = []
    for count, number in enumerate(numbers, 1):
        under = ancestry(*numbers[:count])
        under.trunk, under.base_sha = "main", base_sha
        pulls.append(pull(number, list(numbers), ancestry=under, **fields))
    return pulls


@pytest.fixture
def team(repository):
    land = f"Change 5 (#5)\n\nPull Request resolved: https://github.com/{REPO}/pull/5"
    commits = [commit(0, -9 * DAY), commit(1, -50), commit(2, -40, land), commit(3, -30)]
    commits.append(
        commit(4, -20, f'Revert "Change 5 (#5)"\n\nThis reverts commit {commits[2].oid}.')
    )
    commits.append(commit(5, -10))
    reverted = [comment("pytorchmergebot", "@ann your PR has been successfully reverted.", -20)]
    save(
        repository,
        [
            *based_on(commits[5].oid, 1),
            *based_on(commits[3].oid, 2, 3, author="bob"),
            *based_on(commits[0].oid, 4),
            *based_on(commits[1].oid, 5, comments=reverted),
            *based_on("f" * 40, 6),
            pull(7),
        ],
    )
    store_trunk(repository, commits, failing={2, 3})
    return commits


def titles(response):
    return texts(response, ".map-title b")


def test_each_stack_sits_on_its_commit_and_says_what_is_wrong_with_it(client, team):
    page = client.get(PAGE)

    assert titles(page) == [f"Change {number}" for number in (1, 3, 5, 4, 6, 7)]
    assert [words(each) for each in parse(page).select(".map-base")] == [
        *("Up to date", "Base fails 2 behind", "Stranded 4 behind", "5 behind", "Old base", "")
    ]
    assert texts(page, ".concerns .total") == ["6", "1", "2", "1"]
    assert texts(page, ".concerns .names") == ["", "bob", "ann", "ann"]
    assert [len(parse(page).select(kind)) for kind in (".edge.red", ".edge.stranded")] == [2, 1]
    assert "Reverted Change 5 #5" in words(parse(page).select_one(".map-commit.is-reverted"))
    assert f"{ROOT}pull/3" in attributes(page, ".bead a", "href")
    assert not parse(page).select("[style]")


@pytest.mark.parametrize(
    ("concern", "numbers"), [("failing", [3]), ("old", [4, 6]), ("stranded", [5])]
)
def test_a_count_leads_to_its_stacks(client, team, concern, numbers):
    (url,) = attributes(client.get(PAGE), f"#show-{concern}", "href")
    assert titles(client.get(url)) == [f"Change {number}" for number in numbers]


def test_the_cut_off_is_stated_and_the_counts_cover_what_it_leaves_out(client, team, monkeypatch):
    monkeypatch.setattr(maps, "MOST_STACKS", 2)
    page = client.get(PAGE)

    assert len(titles(page)) == 2
    assert "leaves out 4" in text(parse(page).find(id="left-out"))
    assert texts(page, ".concerns .total") == ["6", "1", "2", "1"]


def test_titles_and_commit_subjects_stay_text(client, repository):
    commits = [commit(n, n, title) for n, title in enumerate(HOSTILE)]
    store_trunk(repository, commits)
    save(repository, [based_on(c.oid, n + 1, title=c.message)[0] for n, c in enumerate(commits)])

    page = client.get(PAGE)
    assert titles(page) == texts(page, ".map-commit .truncate") == HOSTILE[::-1]
    assert not parse(page).select("#map script, #map svg b")


@pytest.mark.parametrize("seed", range(5))
def test_on_a_random_trunk_every_base_and_red_stretch_is_true(repository, seed):
    rng = random.Random(seed)
    commits = [commit(n, n * 200) for n in range(80)]
    failing = {
        n for start in rng.sample(range(80), 7) for n in range(start, start + rng.randint(1, 6))
    }
    bases = {number: rng.randrange(80) for number in range(1, 13)}
    store_trunk(repository, commits, failing)
    save(repository, [based_on(commits[base].oid, number)[0] for number, base in bases.items()])

    found = maps.trunk_map(repository, search.stacks([repository], search.Query()), None)
    index = {each.oid: n for n, each in enumerate(commits)}
    assert {
        branch.stack.answer.pulls[0].number: (index[stop.sha], branch.behind, branch.concerns)
        for stop in found.stops
        for branch in stop.branches
    } == {
        number: (base, 79 - base, {*["failing"] * (base in failing), *["old"] * (79 - base > 50)})
        for number, base in bases.items()
    }
    for upper, lower in pairwise(found.stops):
        between = range(index[lower.sha], index[upper.sha])
        assert (upper.hidden, upper.red_below) == (len(between) - 1, failing.issuperset(between))
    points = [
        point for _, point in map_drawing.graph_of(map_drawing.rows_of(found.stops)).nodes("point")
    ]
    assert all(dist(*pair) >= 20 for pair in combinations(points, 2))


@pytest.mark.parametrize("seed", range(40))
def test_beads_hold_every_open_pr_once_and_never_hide_a_root_blocker(seed):
    rng = random.Random(seed)
    members = [
        member(n, rng.choice([n - 1] * 6 + [rng.randrange(n)]) or None)
        for n in range(1, rng.randint(2, 42))
    ]
    for each in members:
        each.tone = rng.choice(["passing"] * 4 + ["pending", "inherited", "blocked"])
    line = beads.beads(StackAnswer(title="", author="", verdict="ready", summary="", pulls=members))

    drawn = [*line, *(fork for bead in line for fork in bead.fork)]
    assert len(line) <= beads.MOST_BEADS
    assert sorted(each.number for bead in drawn for each in bead.pulls) == [
        m.number for m in members
    ]
    for bead in drawn:
        assert (bead.mark.colour == "blocked") == any(m.tone == "blocked" for m in bead.pulls)
