"""How old the stored data is, and what is wrong with it, for the pages and the API."""

from collections.abc import Iterable
from datetime import datetime

from django.db.models import Min, OuterRef, Q, Subquery
from django.utils import timezone

from stackviz.rules.words import count
from stackviz.sources.github import refusals
from stackviz.stacks import repositories
from stackviz.stacks.models import PullRequest, Stack
from stackviz.sync.models import Priority, PullSync, among
from stackviz.sync.session import Session

_NAMED = 3


def confirm(pulls: Iterable[tuple[int, int]], at: datetime) -> None:
    """GitHub had nothing new about these PRs. Takes pairs of a repository's id and a number."""
    these = among(pulls)
    if PullSync.objects.filter(these, incomplete=False).update(current_at=at):
        date_stacks(these)


def date_stacks(asked: Q) -> None:
    """A stack is as old as the open PR that was confirmed longest ago. Takes a filter of PRs."""
    row = PullSync.objects.filter(repository=OuterRef("repository"), number=OuterRef("number"))
    members = PullRequest.objects.filter(stack=OuterRef("pk"), state="open").values("stack")
    oldest = members.annotate(at=Min(Subquery(row.values("current_at")))).values("at")
    stacks = Stack.objects.filter(pk__in=PullRequest.objects.filter(asked).values("stack"))
    stacks.update(synced_at=Subquery(oldest))


def publish(session: Session) -> None:
    """After a step that went well."""
    state = session.state
    fields: dict[str, object] = {"sync_error": "", "sync_progress": "", **_warning(session)}
    news = session.rows.filter(details_at__lte=timezone.now(), priority=Priority.NEWS)
    if not state.loaded:
        fields["sync_progress"] = progress(session)
    elif not news.exists():
        fields["synced_at"] = state.polled_at
    if any(getattr(session.repository, name) != value for name, value in fields.items()):
        repositories.update(session.repository, **fields)


def _warning(session: Session) -> dict[str, object]:
    unread = session.rows.filter(Q(open=True) | Q(priority__lte=Priority.SCAN), incomplete=True)
    behind = dict(unread.order_by("-number").values_list("number", "current_at"))
    lines = [refusals.describe(session.limits, curable_only=True)]
    if behind:
        named = ", ".join(f"#{number}" for number in list(behind)[:_NAMED])
        named += " and more" if len(behind) > _NAMED else ""
        lines.append(
            f"{count(len(behind), 'PR')} ({named}) could not be read in full, "
            "and may be out of date. Syncing keeps trying."
        )
    return {
        "sync_warning": " ".join(filter(None, lines)),
        "behind_since": min(filter(None, behind.values()), default=None),
    }


def progress(session: Session) -> str:
    """One line on what is being done, or "" when nothing much is."""
    state, rows = session.state, session.rows
    due = rows.filter(details_at__lte=timezone.now())
    if state.scan_began_at:
        return f"Listing open PRs: {rows.filter(scanned_at=state.scan_began_at).count():,} so far"
    unread = due.filter(priority__lte=Priority.SCAN)
    if left := unread.count():
        total = rows.filter(Q(open=True) | Q(pk__in=unread)).count()
        return f"Reading open PRs: {total - left:,} of {total:,}"
    if not state.loaded:
        return "Reading closed members of stacks, and checks"
    if left := due.count():
        return f"Reading history: {left:,} closed PRs to go"
    steps = session.repository.duestep_set.filter(number__gt=0, due_at__lte=timezone.now())
    left = steps.values("number").distinct().count()
    return f"Reading logs and other details: {left:,} PRs to go" if left else ""
