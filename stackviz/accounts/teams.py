"""Named lists of logins."""

import re
from collections.abc import Iterable

from django.db.models import F
from django.utils import timezone
from django.utils.text import slugify

from stackviz.accounts.models import Team
from stackviz.accounts.viewer import Viewer
from stackviz.errors import UserError
from stackviz.sources import demo
from stackviz.stacks.models import Repository

MAX_MEMBERS = 2000
_LOGIN = re.compile(r"@?(\w[\w-]{0,59})(?:\[bot\])?", re.ASCII)
_GITHUB_TEAM = re.compile(r"@?(\w[\w-]{0,59}/\w[\w.-]{0,99})", re.ASCII)


def slug_of(name: str) -> str:
    return slugify(name, allow_unicode=True)


def visible(viewer: Viewer, repository: Repository | None = None) -> list[Team]:
    """The teams to offer on a repository's pages. A GitHub team is for its organisation."""
    if repository and repository.demo:
        return [
            Team(name=name, slug=slug_of(name), logins=[login.lower() for login in logins])
            for name, logins in demo.TEAMS.items()
        ]
    organisations = viewer.user.organisations if viewer.user else []
    return [
        team
        for team in Team.objects.all()
        if not team.github_team
        or viewer.is_admin
        or team.github_team.partition("/")[0].lower() in organisations
    ]


def find(name: str, among: Iterable[Team] | None = None) -> Team | None:
    """Look a team up by its name or slug, among the stored teams unless told otherwise."""
    slug = slug_of(name)
    return next(
        (t for t in (Team.objects.all() if among is None else among) if t.slug == slug), None
    )


def logins_of(name: str, among: Iterable[Team] | None = None) -> list[str] | None:
    team = find(name, among)
    return team.logins if team else None


def require(name: str) -> Team:
    if team := find(name):
        return team
    raise UserError(f"There is no team {name!r}. Make it with `stackviz team NAME LOGIN...`.")


def split_logins(text: str) -> list[str]:
    return text.replace(",", " ").split()


def parse_login(text: str) -> str:
    if match := _LOGIN.fullmatch(text.strip()):
        return match[1].lower()
    raise UserError(f"{text[:80]!r} is not a GitHub login. Use letters, digits and hyphens.")


def save(team: Team, name: str, logins: Iterable[str] = (), github_team: str = "") -> Team:
    """Give a team its name, and either its members or the GitHub team to take them from."""
    name = " ".join(name.split())
    slug = slug_of(name)
    if not slug or not name.isprintable() or max(len(name), len(slug)) > 60:
        raise UserError("A team's name needs 1 to 60 characters, with a letter or digit.")
    if slug in ("all", "mine"):
        raise UserError(f"The board already has a tab called {name!r}. Choose another name.")
    if Team.objects.filter(slug=slug).exclude(pk=team.pk).exists():
        raise UserError(f"There is already a team called {name!r}. Choose another name.")
    team.name, team.slug = name, slug
    if github_team:
        _link(team, github_team)
    else:
        _list(team, logins)
    team.save()
    redraw_boards()
    return team


def delete(team: Team) -> None:
    team.delete()
    redraw_boards()


def redraw_boards() -> None:
    Repository.objects.update(version=F("version") + 1)


def _link(team: Team, github_team: str) -> None:
    match = _GITHUB_TEAM.fullmatch(github_team.strip())
    if not match:
        raise UserError(f"{github_team[:80]!r} is not a GitHub team. Write organisation/team-slug.")
    if match[1] != team.github_team:
        team.logins, team.synced_at = [], None
    team.github_team, team.sync_at, team.sync_error = match[1], timezone.now(), ""


def _list(team: Team, logins: Iterable[str]) -> None:
    members = sorted({parse_login(login) for login in logins})
    if not 0 < len(members) <= MAX_MEMBERS:
        raise UserError(f"A team needs 1 to {MAX_MEMBERS} logins, or a GitHub team to follow.")
    team.logins, team.github_team, team.sync_at, team.sync_error = members, "", None, ""
