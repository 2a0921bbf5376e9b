"""Named lists of logins."""

import re
from collections.abc import Iterable
from itertools import count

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
_WORD_BREAK = re.compile(r"[\s_-]+")
_GITHUB_TEAM = re.compile(r"@?(\w[\w-]{0,59}/\w[\w.-]{0,99})", re.ASCII)


def slug_of(name: str) -> str:
    return slugify(name.replace("+", " plus ").replace("#", " sharp "), allow_unicode=True)


def _same_name(one: str, other: str) -> bool:
    """Letter case and the way that words are joined do not count. Other signs do."""
    return _WORD_BREAK.split(one.strip().casefold()) == _WORD_BREAK.split(other.strip().casefold())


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


def named(name: str, among: Iterable[Team] | None = None) -> Team | None:
    """Look a team up by its name, among the stored teams unless told otherwise."""
    candidates = Team.objects.all() if among is None else among
    return next((team for team in candidates if _same_name(team.name, name)), None)


def find(text: str, among: Iterable[Team] | None = None) -> Team | None:
    """The same, for a URL or a filter, which hold a slug or else a name."""
    candidates = list(Team.objects.all() if among is None else among)
    return next((team for team in candidates if team.slug == text), None) or named(text, candidates)


def logins_of(name: str, among: Iterable[Team] | None = None) -> list[str] | None:
    team = find(name, among)
    return team.logins if team else None


def require(name: str) -> Team:
    if team := named(name) or find(name):
        return team
    raise UserError(f"There is no team {name!r}. Make it with `stackviz team NAME LOGIN...`.")


def split_logins(text: str) -> list[str]:
    return text.replace(",", " ").split()


def parse_login(text: str) -> str:
    if match := _LOGIN.fullmatch(text.strip()):
        return match[1].lower()
    raise UserError(f"{text[:80]!r} is not a GitHub login. Use letters, digits and hyphens.")


def parse_logins(logins: Iterable[str]) -> list[str]:
    members = sorted({parse_login(login) for login in logins})
    if len(members) > MAX_MEMBERS:
        raise UserError(f"A team can list at most {MAX_MEMBERS} logins.")
    return members


def parse_name(text: str, team: Team) -> str:
    name = " ".join(text.split())
    if not slugify(name, allow_unicode=True) or not name.isprintable() or len(name) > 60:
        raise UserError("A team's name needs 1 to 60 characters, with a letter or digit.")
    if slug_of(name) in ("all", "mine"):
        raise UserError(f"The board already has a tab called {name!r}. Choose another name.")
    if other := named(name, Team.objects.exclude(pk=team.pk)):
        raise UserError(f"There is already a team called {other.name!r}. Choose another name.")
    return name


def parse_github_team(text: str) -> str:
    match = _GITHUB_TEAM.fullmatch(text.strip())
    if text and not match:
        raise UserError(f"{text[:80]!r} is not a GitHub team. Write organisation/team-slug.")
    return match[1] if match else ""


def save(team: Team, name: str, logins: Iterable[str] = (), github_team: str = "") -> Team:
    """A team that is to follow GitHub's keeps its members until GitHub has listed the new ones."""
    name, members = parse_name(name, team), parse_logins(logins)
    github_team = parse_github_team(github_team)
    if not members and not github_team:
        raise UserError("A team needs at least one login, or a GitHub team to follow.")
    if not _same_name(name, team.name):
        team.slug = _free_slug(name, team)
    if github_team != team.github_team:
        team.synced_at = None
    if members and not (github_team and team.synced_at):
        team.logins = members
    team.name, team.github_team, team.sync_error = name, github_team, ""
    team.sync_at = timezone.now() if github_team else None
    team.save()
    invalidate_pages()
    return team


def _free_slug(name: str, team: Team) -> str:
    taken = set(Team.objects.exclude(pk=team.pk).values_list("slug", flat=True))
    slug = slug_of(name)[:55]
    numbered = (f"{slug}-{number}" for number in count(2))
    return next(each for each in numbered if each not in taken) if slug in taken else slug


def delete(team: Team) -> None:
    team.delete()
    invalidate_pages()


def invalidate_pages() -> None:
    Repository.objects.update(version=F("version") + 1)
