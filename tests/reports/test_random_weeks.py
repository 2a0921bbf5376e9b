"""Every figure of the reports equals that of a story whose truth is known."""

from collections import Counter, defaultdict
from datetime import UTC, datetime, timedelta
from statistics import median

import pytest

from stackviz.accounts import teams
from stackviz.accounts.models import Team
from stackviz.reports import feed
from stackviz.reports.coverage import coverage_of
from stackviz.sync.models import RepositorySync
from tests.reports.weeks import Weeks
from tests.sync.helpers import NAME, stored, sync
from tests.web.html import text, texts

START = datetime(2026, 5, 4, tzinfo=UTC)  # a Monday
END = START + timedelta(days=33, hours=7)
API = f"/api/v1/repos/{NAME}"


def close_to(seconds):
    """The fake's clock moves a second with everything that happens."""
    return pytest.approx(seconds, abs=90)


@pytest.fixture
def play(repo, settings, time_machine):
    def play(seed, sync_days):
        settings.HISTORY_DAYS = 10
        weeks = Weeks(repo, seed, START, days=32, stacks=24, by_bot=seed % 3 > 0)
        for moment in [*(START + timedelta(days=day) for day in sync_days), END]:
            weeks.run_until(moment)
            time_machine.move_to(moment + timedelta(minutes=1))
            sync()
        return weeks.story

    return play


@pytest.mark.parametrize("seed", range(6))
def test_every_figure_equals_the_storys(client, play, seed):
    story = play(seed, sync_days=[(), (20,), (14, 21, 28)][seed // 2 % 3])
    teams.save(Team(), "Core", ["ann", "bob"])
    coverage = coverage_of(stored())
    assert coverage.since > START  # so some of the story was never read
    known = [command for command in story.commands if command.at >= coverage.since]

    for scope, logins in [("all", None), ("team:core", ["ann", "bob"])]:
        commands = [each for each in known if not logins or each.author in logins]
        waits = [each for each in story.waits.values() if not logins or each.author in logins]
        check_activity(client.get(f"{API}/activity?scope={scope}").json(), commands, coverage)
        check_waits(client.get(f"{API}/waits?scope={scope}").json(), waits)
        check_standup(client.get(f"{API}/standup?scope={scope}&since=6d").json(), commands, waits)
        check_feed(feed.landings(stored(), logins).filter(at__gte=coverage.since), commands)


def pulls_in(commands, kind):
    return [command for command in commands if command.kind == kind for _ in command.pulls]


def check_activity(found, commands, coverage):
    lands, reverts = pulls_in(commands, "landed"), pulls_in(commands, "reverted")
    assert (found["lands"], found["reverts"]) == (len(lands), len(reverts))
    assert found["revert_classes"] == Counter(each.revert_class for each in reverts)
    mondays = [START + timedelta(weeks=n) for n in range(5)]
    assert [(week["lands"], week["reverts"], week["whole"]) for week in found["weeks"]] == [
        (
            sum(monday <= each.at < following for each in lands),
            sum(monday <= each.at < following for each in reverts),
            coverage.since <= monday and following <= END,
        )
        for monday in mondays
        if (following := monday + timedelta(weeks=1)) > coverage.since
    ]
    took = [(each.at - each.opened_at).total_seconds() for each in lands if each.opened_at]
    check_durations(found["time_to_land"], took)


def check_durations(found, seconds):
    if not seconds:
        assert found is None
        return
    assert (found["median"], found["longest"]) == close_to((median(seconds), max(seconds)))
    assert sum(each <= found["p90"] + 90 for each in seconds) >= 0.9 * len(seconds)
    assert sum(found["bands"].values()) == len(seconds)


def check_waits(found, waits):
    counted = {group["waits_on"]: group["stacks"] for group in found["groups"] if group["stacks"]}
    assert counted == Counter(wait.on for wait in waits)
    for group in found["groups"]:
        starts = [wait.since for wait in waits if wait.on == group["waits_on"]]
        check_durations(group["waited"], [(END - at).total_seconds() + 60 for at in starts])
    owed = defaultdict(list)
    for wait in waits:
        if wait.reviewer:
            owed[wait.reviewer].append(len(wait.pulls))
    assert {each["reviewer"]: (each["pulls"], each["stacks"]) for each in found["review_load"]} == {
        reviewer: (sum(sizes), len(sizes)) for reviewer, sizes in owed.items()
    }


def check_standup(found, commands, waits):
    def status(wait):
        if wait.on == "merge":
            return "ready"
        return "stuck" if wait.blocked or END - wait.since > timedelta(days=2) else "waiting"

    recent = [each for each in commands if each.at >= END - timedelta(days=6)]
    told = [
        (person["login"], item["status"], item["pulls"][-1], len(item["pulls"]))
        for person in found["people"]
        for item in person["items"]
        if item["status"] != "draft"
    ]
    assert sorted(told) == sorted(
        [(each.author, each.kind, each.pulls[-1], len(each.pulls)) for each in recent]
        + [(wait.author, status(wait), wait.pulls[-1], len(wait.pulls)) for wait in waits]
    )


def check_feed(found, commands):
    changes = feed.grouped(feed.newest_first(found))[::-1]
    assert [
        (each.kind, [row.number for row in each.bottom_first], each.lead.event.actor)
        if each.kind == "reverted"
        else (each.kind, [row.number for row in each.bottom_first])
        for each in changes
    ] == [
        (each.kind, each.pulls, each.by) if each.kind == "reverted" else (each.kind, each.pulls)
        for each in commands
    ]


def test_no_total_is_shown_while_the_history_loads(client, play):
    play(1, sync_days=())
    assert texts(client.get(f"/{NAME}/activity"), ".total")
    RepositorySync.objects.update(closed_days=0)

    page = client.get(f"/{NAME}/activity")
    assert "The history is still loading" in text(page)
    assert not texts(page, ".total")
    assert client.get(f"{API}/activity").json()["lands"] is None
    assert "still loading" in client.get(f"/{NAME}/status.md").text


def test_weeks_after_the_last_sync_are_not_drawn_as_empty(client, play, time_machine):
    play(1, sync_days=())
    weeks = client.get(f"{API}/activity").json()["weeks"]
    time_machine.move_to(END + timedelta(weeks=3))
    assert client.get(f"{API}/activity").json()["weeks"] == weeks
