"""A stand-up: for each person, what landed, what was reverted and where the rest stands."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import Literal, cast, get_args

from django.db.models import Count, Q
from django.utils import timezone
from msgspec import Struct

from stackviz.errors import UserError
from stackviz.reports import feed
from stackviz.reports.coverage import Coverage, coverage_of
from stackviz.rules import words
from stackviz.rules.answers import Member, StackAnswer
from stackviz.stacks import search
from stackviz.stacks.models import Repository, Stack

Status = Literal["landed", "reverted", "stuck", "ready", "landing", "waiting", "draft"]
LABELS = {
    "landed": "Landed",
    "reverted": "Reverted",
    "stuck": "Stuck",
    "ready": "Can land",
    "landing": "Landing",
    "waiting": "Waiting",
    "draft": "Draft",
}
STUCK_AFTER = timedelta(days=2)  # of waiting. A blocked stack is stuck at once

_AGO = re.compile(r"([0-9]{1,4}) ?([hdw])")
_HOURS = {"h": 1, "d": 24, "w": 168}


class StandupItem(Struct):
    """A land, a revert or an open stack. `title` is that of the PR `pull`."""

    status: Status
    pull: int
    title: str
    pulls: list[int]  # all that it covers, bottom first
    at: datetime | None  # when it landed or was reverted, or when its wait began
    detail: str

    @property
    def label(self) -> str:
        return LABELS[self.status]

    @property
    def line(self) -> str:
        """In plain text, which is not escaped."""
        line = f"{self.label}: #{self.pull} {self.title}"
        return f"{line} — {self.detail}" if self.detail else line


class Person(Struct):
    login: str  # in lower case; empty where a PR's author is not known
    items: list[StandupItem]


class Standup(Struct):
    repo: str
    since: datetime
    synced_at: datetime | None
    coverage: Coverage
    people: list[Person]
    stuck: int  # stacks, listed or not
    left_out: int  # open stacks beyond the limit that was asked for

    def count(self, status: Status) -> int:
        """Of PRs for lands and reverts, and otherwise of stacks."""
        items = [item for person in self.people for item in person.items if item.status == status]
        return sum(len(item.pulls) if status in ("landed", "reverted") else 1 for item in items)

    @property
    def headline(self) -> str:
        return (
            f"Since {self.since.astimezone(UTC):%a %Y-%m-%d %H:%M} UTC: "
            f"{words.count(self.count('landed'), 'PR')} landed, {self.count('reverted')} reverted. "
            f"{words.count(self.stuck, 'stack')} stuck."
        )

    @property
    def data_note(self) -> str:
        """How old the data is, and what it lacks."""
        notes = ["The data's age is not known."]
        if self.synced_at:
            age = words.duration((timezone.now() - self.synced_at).total_seconds())
            notes = [f"Data from {self.synced_at.astimezone(UTC):%Y-%m-%d %H:%M} UTC, {age} old."]
        if self.coverage.loading:
            notes.append("The history is still loading, so lands and reverts may be missing.")
        elif self.coverage.imported:
            notes.append("Only imported PRs are counted.")
        elif self.coverage.since and self.coverage.since > self.since:
            notes.append(f"The history before {self.coverage.since:%Y-%m-%d} was not read.")
        return " ".join(notes)


def parse_since(text: str) -> datetime:
    """A date, a time, or an age such as `7d`. Nothing means this time on the last working day."""
    now, text = timezone.now(), text.strip()
    if not text:
        return now - timedelta(days={0: 3, 6: 2}.get(now.weekday(), 1))
    if ago := _AGO.fullmatch(text):
        return now - timedelta(hours=int(ago[1]) * _HOURS[ago[2]])
    try:
        moment = datetime.fromisoformat(text)
        moment = moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        raise UserError(
            f"since: {text[:40]!r} is not a date. Write one like 2026-06-09, or an age like 7d."
        ) from None
    if moment > now:
        raise UserError(f"since: {text} is in the future. Dates are in UTC.")
    return moment


def standup(
    repository: Repository,
    since: datetime,
    logins: Collection[str] | None = None,
    query: search.Query | None = None,
    statuses: Collection[Status] = get_args(Status),
    most_stacks: int | None = None,
) -> Standup:
    """`logins`, in lower case, selects by author. `query` keeps only the stacks that it finds."""
    query = query or search.Query()
    found = feed.landings(repository, logins).filter(at__gte=since)
    if query.clauses:
        matches = search.stacks([repository], replace(query, finished=True))
        found = found.filter(pull__stack__in=matches.order_by().values("pk"))
    if logins is not None:
        query = query.narrowed("author", logins)
    stacks = search.stacks([repository], query).filter(open=True)
    stuck = Q(verdict="blocked") | Q(verdict="waiting", since__lt=timezone.now() - STUCK_AFTER)
    totals = stacks.aggregate(all=Count("pk"), stuck=Count("pk", filter=stuck))
    listed = list(stacks.annotate(is_stuck=stuck)[:most_stacks])
    changes = reversed(feed.grouped(feed.newest_first(found)))
    entries = [
        *(entry for change in changes for entry in _lands_or_reverts(change)),
        *(_open_stack(row, row.is_stuck) for row in sorted(listed, key=lambda row: row.since)),
    ]
    return Standup(
        repository.name,
        since,
        repository.synced_at,
        coverage_of(repository),
        _by_person(entries, statuses),
        totals["stuck"],
        totals["all"] - len(listed),
    )


def _by_person(
    entries: list[tuple[str, StandupItem]], statuses: Collection[Status]
) -> list[Person]:
    """People by login, with an unknown author last, and their items in the order of `LABELS`."""
    by_login = defaultdict(list)
    for login, item in sorted(entries, key=lambda pair: list(LABELS).index(pair[1].status)):
        if item.status in statuses:
            by_login[login].append(item)
    return [Person(login, by_login[login]) for login in sorted(by_login, key=lambda n: (not n, n))]


def _lands_or_reverts(change: feed.TrunkChange) -> Iterator[tuple[str, StandupItem]]:
    """Each author of a shared stack is credited with their own PRs."""
    for author in dict.fromkeys(row.author for row in change.rows):
        own = feed.TrunkChange([row for row in change.rows if row.author == author])
        lead, numbers = own.lead, [row.number for row in own.bottom_first]
        details = []
        if others := [f"#{number}" for number in numbers if number != lead.number]:
            details.append(f"with {words.listing(others, most=5)}")
        if change.kind == "reverted":
            details += _about_revert(change.lead, relanded=lead.state == "landed")
        elif lead.event.reland:
            details.append("again, after a revert")
        title = lead.title
        yield (
            author,
            StandupItem(lead.kind, lead.number, title, numbers, own.at, "; ".join(details)),
        )


def _about_revert(row: feed.LandingRow, *, relanded: bool) -> list[str]:
    event = row.event
    who = [event.actor and f"by {event.actor}", event.revert_class and f"({event.revert_class})"]
    who_and_why = " ".join(filter(None, [*who, words.quote(event.reason)]))
    return list(filter(None, [who_and_why, "relanded since" if relanded else ""]))


def _open_stack(stack: Stack, is_stuck: bool) -> tuple[str, StandupItem]:
    answer = stack.answer
    waited = timezone.now() - answer.since if answer.since else None
    status = cast(Status, "stuck" if is_stuck else answer.verdict)
    member = _deciding_pull(answer)
    numbers = [each.number for each in answer.pulls if each.state == "open"]
    facts = [
        stack.name and f"“{stack.name}”",
        len(numbers) > 1 and f"{len(numbers)} open PRs",
        waited and f"for {words.duration(waited.total_seconds())}",
    ]
    lead_in = ", ".join(fact for fact in facts if fact)
    detail = f"{lead_in}: {next_step(answer)}" if lead_in else next_step(answer)
    item = StandupItem(status, member.number, member.title or "", numbers, answer.since, detail)
    return (member.author or answer.author or "").lower(), item


def _deciding_pull(answer: StackAnswer) -> Member:
    """The PR that the next step is about, or else the lowest open one."""
    still_open = [member for member in answer.pulls if member.state == "open"]
    wanted = answer.actions[0].pull if answer.actions else None
    return next((member for member in still_open if member.number == wanted), still_open[0])


def next_step(answer: StackAnswer) -> str:
    """A stack's summary, and who does what next."""
    if not answer.next_step:
        return answer.summary
    who = f" ({answer.turn})" if answer.turn else ""
    return f"{answer.summary} Next{who}: {answer.next_step.removesuffix('.')}."
