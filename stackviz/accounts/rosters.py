"""Keeping teams in step with GitHub's."""

from datetime import timedelta

from django.utils import timezone

from stackviz.accounts import teams
from stackviz.accounts.models import Team
from stackviz.errors import UserError

REFRESH_EVERY = timedelta(minutes=30)


def refresh(team: Team) -> None:
    """A failure keeps the members that are known."""
    from stackviz.sources.github.client import Client  # slow to load
    from stackviz.sources.github.people import team_members

    before = team.logins
    try:
        with Client() as client:
            members = team_members(client, *team.github_team.split("/"))
        team.logins = sorted(login.lower() for login in members)
        team.synced_at, team.sync_error = timezone.now(), ""
    except UserError as error:
        team.sync_error = str(error)
    Team.objects.filter(pk=team.pk, github_team=team.github_team).update(
        logins=team.logins,
        synced_at=team.synced_at,
        sync_error=team.sync_error,
        sync_at=timezone.now() + REFRESH_EVERY,
    )
    if team.logins != before:
        teams.invalidate_pages()


def refresh_due() -> None:
    for team in Team.objects.filter(sync_at__lte=timezone.now()):
        refresh(team)
