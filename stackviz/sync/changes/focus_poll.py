"""The frequent look at the PRs in focus. It only makes their repositories' work due."""

from collections import defaultdict
from datetime import timedelta

from django.db.models import Q, QuerySet
from django.utils import timezone

from stackviz.sources.github import across
from stackviz.sources.github.client import Client
from stackviz.sources.github.results import Result
from stackviz.sources.github.summaries import read_summary
from stackviz.stacks.models import PullRequest, Stack
from stackviz.sync import budget, focus, freshness, leases, requests
from stackviz.sync.changes import shared
from stackviz.sync.ci.listing import FEW
from stackviz.sync.models import PullSync, ServerToken, among
from stackviz.sync.pulls.rows import is_outdated
from stackviz.sync.session import polls

_LEASE = "focus"
_POLLS = 1 / 6
_LATE = timedelta(seconds=5)
_SLOWER_BELOW_POINTS, _SLOWER_BY = 2000, 3
_MOST_PULLS = 2 * across.FOCUS.largest


def is_due() -> bool:
    now, due_at = timezone.now(), budget.server_token().focus_at
    return not (due_at and now < due_at <= now + _interval() * _SLOWER_BY)


def run(client: Client) -> set[int]:
    """Returns the repositories that now have work."""
    with leases.hold(_LEASE) as lease:
        if lease and is_due():
            slower = _SLOWER_BY if budget.points_below(_SLOWER_BELOW_POINTS) else 1
            ServerToken.objects.update(focus_at=timezone.now() + _interval() * slower)
            focus.forget_expired()
            return _look(client)
    return set()


def _interval() -> timedelta:
    return max(polls(_POLLS), timedelta(seconds=1))


def _look(client: Client) -> set[int]:
    now, rows = timezone.now(), _rows()
    # One whose own poll is late may be what makes GitHub slow, and its task will look anyway.
    on_time = shared.healthy().filter(polled_at__gt=now - polls(1) - _LATE)
    states = on_time.select_related("repository").in_bulk({row.repository_id for row in rows})
    asked = {(r.repository_id, r.number): r for r in rows if r.repository_id in states}
    fields = {key: across.summary_field(states[key[0]].repository.name, key[1]) for key in asked}
    results = shared.look(client, across.FOCUS, states, fields)
    same, work = [], defaultdict(list)
    for key, row in asked.items():
        if need := _need(row, results.get(key)):
            work[row.repository_id, need].append(row.number)
        else:
            same.append(key)
    freshness.confirm(same, now)
    for (repository_id, need), numbers in work.items():
        repository = states[repository_id].repository
        if need == "checks":
            requests.request_summaries(repository, Q(number__in=numbers))
        else:
            requests.request_pulls(repository, numbers)
        if need == "trunk":
            requests.request_poll(repository)
    return {repository_id for repository_id, _ in work}


def _need(row: PullSync, result: Result | None) -> str:
    """What has to be read: "checks", "details", those and the "trunk", or nothing."""
    if not (result and result.value and (node := result.value.get("pullRequest"))):
        return "checks"
    result.value = node
    summary = read_summary(result)
    if is_outdated(row, summary):
        return "details" if summary.listed.open else "trunk"  # which may show that it landed
    if not (counts := summary.counts):
        return "checks"
    # One more job of hundreds that has passed can wait for the usual rhythm.
    telling = str(counts) if (counts.total or 0) <= FEW else counts.headline
    return "" if row.check_counts.startswith(telling) else "checks"


def _rows() -> list[PullSync]:
    """Marked stacks first. Where there are too many PRs, they take turns."""
    marked = _members(focus.marked_stacks())
    others = [row for row in _members(focus.standing_stacks()) if row not in marked]
    return (marked + others)[:_MOST_PULLS]


def _members(stacks: QuerySet[Stack]) -> list[PullSync]:
    pulls = PullRequest.objects.filter(stack__in=stacks.values("pk"), state="open")
    rows = PullSync.objects.filter(among(pulls.values_list("repository", "number")))
    rows = rows.exclude(summary_at__lte=timezone.now())  # their repository's task is about to ask
    return list(
        rows.filter(open=True, incomplete=False).order_by("current_at", "-number")[:_MOST_PULLS]
    )
