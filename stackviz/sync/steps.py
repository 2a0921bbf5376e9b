"""The kinds of work in a repository's sync. `running/step.py` does them, after the poll."""

from collections.abc import Callable
from functools import partial

from django.db.models import Q

from stackviz.stacks.rebuild import rebuild_due
from stackviz.sync.changes import scanning, summaries
from stackviz.sync.ci import evidence, reverts, trunk_checks, wanted
from stackviz.sync.history import closed, old_lands, trunk
from stackviz.sync.models import Priority
from stackviz.sync.pulls import details, merge_states
from stackviz.sync.repository import aliases, facts, refused, teams
from stackviz.sync.reviews import files, patches, threads
from stackviz.sync.session import Session

Step = Callable[[Session], bool]

_URGENT = Q(priority__lte=Priority.OWN) | Q(quiet=False)


def _finish_loading(session: Session) -> bool:
    if session.state.loaded:
        return False
    rebuild_due(quiet=True, repository=session.repository)
    session.update(loaded=True)
    return True


# The most urgent first. Each does a little work, and says whether it had any.
STEPS: list[Step] = [
    facts.read,
    merge_states.follow_policy,
    partial(details.fetch_due, lowest=Priority.OWN),
    partial(wanted.fetch_due, only=_URGENT),
    summaries.fetch_due,
    teams.read,
    refused.try_again,
    refused.fill_gap,
    scanning.begin,
    scanning.read_page,
    aliases.resolve_alias,
    partial(details.fetch_due, lowest=Priority.NAMED),
    partial(wanted.fetch_due, only=Q()),
    threads.read,
    teams.read_asked,
    merge_states.read_again,
    merge_states.watch,
    _finish_loading,
    files.read,
    trunk.backfill_commits,
    closed.backfill_closed,
    partial(details.fetch_due, lowest=Priority.HISTORY),
    old_lands.find,
]

# Slow REST requests, such as for logs. The worker runs these beside the others.
DOWNLOAD_STEPS: list[Step] = [
    evidence.add_lines,
    evidence.explain,
    reverts.find,
    trunk_checks.read_latest,
    trunk_checks.judge_again,
    patches.read,
]
