import msgspec
from django.core.management import call_command

from stackviz.snapshot import CommitSnapshot, CommitState, Incident
from stackviz.sources.demo.failures import CONV, FLAKY_TIMER
from stackviz.stacks import repositories, trunk, trunk_state
from stackviz.web.reports import failures
from tests.factories import at, checks, pull, sha, stack
from tests.web.board.pages import ROOT, be, save
from tests.web.html import attributes, parse
from tests.web.reports.reading import link, rows, words

PAGE = f"{ROOT}failures"


def failing(error):
    return checks({"pull / linux / test": error})


def test_causes_rank_by_stacks_and_then_authors_and_a_stack_counts_once(client, repository):
    save(
        repository,
        [
            *stack(1, 2, 3, 4, checks=failing("ValueError: deep")),
            *(pull(n, checks=failing("ValueError: one author")) for n in (10, 11)),
            *(pull(n, author=f"u{n}", checks=failing("ValueError: two authors")) for n in (20, 21)),
            *(pull(n, checks=failing("No space left on device")) for n in (30, 31, 32)),
            pull(40, state="CLOSED", checks=failing("ValueError: closed")),
        ],
    )

    disk, two, one, deep = rows(client.get(PAGE))
    assert "Likely infrastructure" in disk
    assert "3 stacks 1 author" in disk
    assert two.startswith(
        "ValueError: two authors Blocking #21 u21 #20 u20 2 stacks 2 authors 2 jobs"
    )
    assert one.startswith("ValueError: one author")
    assert deep.startswith("ValueError: deep Blocking #1 ann 1 stack 1 author 1 job")


def test_blocking_causes_come_first_and_can_be_shown_alone(client, world):
    for hours in (5, 6):
        world.stack("mira", hours, "Noisy").submit(hours, FLAKY_TIMER)
    world.stack("yuki", 7, "Broken").submit(7, CONV)
    world.save()

    everything = client.get(f"{world.root}failures")
    broken, flaky = rows(everything)
    assert "Does not block" in flaky
    assert rows(client.get(link(everything, "show-blocking"))) == [broken]


def test_generic_errors_are_never_one_shared_cause(client, repository):
    generic = failing("Process completed with exit code 1.")
    save(repository, [pull(1, checks=generic), pull(2, checks=generic)])

    response = client.get(PAGE)
    assert rows(response) == []
    assert "2 stacks have failures with no usable error line" in words(parse(response))
    listed = client.get(link(response, "open-generic"))
    assert [row.split()[0] for row in rows(listed)] == ["#2", "#1"]


def test_a_cause_lists_its_stacks_within_the_scope(client, repository):
    error = failing("ValueError: <script>x</script>")
    save(repository, [pull(1, checks=error), pull(2, author="bob", checks=error)])
    be("bob")

    overview = client.get(f"{PAGE}?scope=mine")
    assert "<script>x" not in overview.text
    assert "1 stack 1 author" in rows(overview)[0]
    mine = attributes(overview, ".cause-name > a", "href")[0]
    assert rows(client.get(mine)) == ["#2 Change 2 Blocking bob 1 job"]
    assert len(rows(client.get(mine.replace("user:bob", "all")))) == 2
    assert "No open stack has this failure" in client.get(f"{PAGE}?cause=%00gone").text


def test_incidents_come_first_and_blocking_ones_before_the_others(client, busy):
    incidents = [
        Incident(title="Slow queue", url="javascript:alert(1)"),
        Incident(title="Trunk is red", url="https://example.com/1", blocking=True),
    ]
    repositories.update(busy, incidents_json=msgspec.json.encode(incidents).decode())

    page = client.get(PAGE)
    assert (
        "Incident: Trunk is red · blocks every merge "
        "Incident: Slow queue · no merge freeze Causes on open stacks"
    ) in words(parse(page))
    assert attributes(page, ".incidents a", "href") == ["https://example.com/1"]


def test_a_cause_shows_its_history_and_the_trunk_its_state(client, repository, time_machine):
    time_machine.move_to(at(3 * 1440), tick=False)
    job, error = "pull / linux / test", "FAILED test_a.py::test_sort - AssertionError: no"
    for number, day in [(1, 0), (2, 2), (3, 2)]:
        save(repository, [pull(number, checks=checks({job: error}, finished_at=at(day * 1440)))])
    save(repository, [pull(3, updated_at=at(2 * 1440))])  # the same commit passes now
    commits = [CommitSnapshot(oid=sha(n, 7), message="A", committed_at=at(n)) for n in (3, 2, 1)]
    trunk.save_commits(repository, commits)
    states = zip(commits, ["pending", "failing", "failing"], strict=True)
    trunk_state.save_states(repository, [CommitState(sha=c.oid, state=s) for c, s in states])

    page = client.get(PAGE)
    (row,) = rows(page)
    assert "Passed on 1 re-run" in row
    assert row.endswith("0, 1, 0, 2, 0 First seen 3 d ago Last seen 1 d ago")
    assert words(parse(page).select_one(".trunk-card")).startswith(
        "CI fails on main for 2 commits, starting 2 d ago . 1 newer commit has no result"
    )
    assert "test_sort" in words(parse(page).select_one("#flakiest tbody"))


def test_the_ranking_is_paged(client, repository, monkeypatch):
    monkeypatch.setattr(failures, "PAGE_SIZE", 2)
    save(repository, [pull(n, checks=failing(f"KeyError: '{'k' * n}'")) for n in (1, 2, 3)])

    first = client.get(PAGE)
    second = client.get(link(first, "next-page"))
    assert len({*rows(first), *rows(second)}) == 3
    assert link(second, "next-page") is None


def test_the_saved_threads_show_their_incident_and_the_full_disk(client, db, corpus):
    call_command("import", str(corpus / "threads"), repo="pytorch/pytorch", public=True)

    response = client.get("/pytorch/pytorch/failures")
    assert words(parse(response)).count("no merge freeze (as Dr. CI last listed it)") == 1
    (disk,) = (row for row in rows(response) if "No space left" in row)
    assert "Blocking Likely infrastructure #126615" in disk
    assert " 6 jobs" in disk
