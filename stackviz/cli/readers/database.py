"""Answers from this machine's database, which it fills from GitHub a stack at a time."""

from contextlib import suppress
from datetime import datetime
from functools import partial

from django.utils import timezone

from stackviz.accounts import address, teams
from stackviz.accounts.viewer import Viewer
from stackviz.cli.readers.base import Reader, TryLater, Wanted
from stackviz.errors import UserError
from stackviz.server import database
from stackviz.sources.github.errors import GitHubError, RateLimited, Unavailable
from stackviz.stacks import public, queries, repositories, search
from stackviz.stacks.models import Repository
from stackviz.sync import focus

_BRANCHES_TRIED = 3


class DatabaseReader(Reader):
    refreshes_in_background = False

    def __init__(self) -> None:
        database.prepare()
        self._site = address.site()

    def repositories(self) -> list[public.Repository]:
        rows = repositories.worth_listing(Repository.objects.order_by("key"))
        return [public.repository(row) for row in rows]

    def repository(self, name: str) -> public.Repository | None:
        row = repositories.find(name)
        return public.repository(row) if row else None

    def stacks(self, repo: str, filter_text: str) -> list[public.Stack]:
        if not (row := _current(repo)):
            return []
        among = teams.visible(Viewer(), row) if row.demo else None
        team_logins = partial(teams.logins_of, among=among)
        me = Viewer().login_in(row)
        if not me and "@me" in filter_text.lower() and hasattr(row, "sync"):
            from stackviz.sync.changes.scanning import learn_token_owner  # slow to import

            with suppress(GitHubError):  # the filter's own error says what to do
                me = learn_token_owner()
        query = search.parse(filter_text, me=me, team_logins=team_logins)
        return queries.stacks(row, query, self._site, limit=None).items

    def stack(self, repo: str, stack_id: int) -> public.Stack | None:
        row = _current(repo)
        return queries.stack(row, stack_id, self._site) if row else None

    def pulls(self, wanted: Wanted) -> list[public.Pull]:
        if not (row := _current(wanted.repo)):
            return []
        return queries.pulls(
            row,
            self._site,
            numbers=wanted.numbers,
            branches=wanted.branches,
            head_shas=wanted.head_shas,
        )

    def can_refresh(self, repo: str) -> bool:
        row = repositories.find(repo)
        return not row or hasattr(row, "sync") or not row.pulls.exists()

    def refresh(self, wanted: Wanted) -> None:
        from stackviz.sync.running import one_stack  # slow to import

        try:
            # The top branch may have no PR yet.
            for branch in wanted.branches[:_BRANCHES_TRIED] or [""]:
                if one_stack.fetch(wanted.repo, wanted.numbers, branch.rpartition(":")[2]).numbers:
                    break
        except (Unavailable, RateLimited) as error:
            raise TryLater(str(error)) from error
        focus.mark({pull.stack for pull in self.pulls(wanted) if pull.stack})

    def now(self) -> datetime:
        return timezone.now()

    def not_stored(self, repo: str, number: int | None = None) -> UserError:
        if number is None:
            return UserError(f"{repo} is not stored here. Run `stackviz sync {repo}` first.")
        return UserError(
            f"#{number} of {repo} is not stored here. Check the number, or get the PR with "
            f"`stackviz sync {repo}` or `stackviz import`."
        )


def _current(name: str) -> Repository | None:
    """Judges again the stacks that time has changed, since no worker may be running to do it."""
    row = repositories.find(name)
    if row and row.stacks.filter(look_again_at__lte=timezone.now()).exists():
        from stackviz.stacks.rebuild import rebuild_due  # slow to import

        rebuild_due(repository=row)
    return row
