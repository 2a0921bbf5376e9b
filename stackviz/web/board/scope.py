"""Whose stacks a page shows, and from which repositories."""

from dataclasses import dataclass

from stackviz.accounts import teams
from stackviz.accounts.access import Request
from stackviz.accounts.models import Team
from stackviz.errors import UserError
from stackviz.stacks import search
from stackviz.stacks.models import Repository
from stackviz.stacks.repositories import worth_listing


@dataclass(frozen=True)
class Tab:
    key: str
    label: str
    url: str


@dataclass(frozen=True)
class Scope:
    key: str  # "mine", "all" or "team:SLUG"
    label: str
    logins: list[str] | None  # lower case; None for everyone
    tabs: list[Tab]
    me: str
    teams: list[Team]
    error: str = ""

    def team_logins(self, name: str) -> list[str] | None:
        return teams.logins_of(name, self.teams)

    def parse(self, text: str) -> search.Query:
        """Read a filter as this viewer means it."""
        if self.error:
            raise UserError(self.error)
        return search.parse(text, me=self.me, team_logins=self.team_logins)


def repositories_of(request: Request) -> list[Repository]:
    """The repository in the address, or else all."""
    if hasattr(request, "repository"):
        return [request.repository]
    return worth_listing(request.viewer.repositories())


def login_of(request: Request) -> str:
    return request.viewer.login_in(next(iter(repositories_of(request)), None)).lower()


def scope_of(request: Request, key: str | None = None) -> Scope:
    """The scope that `key` or else the address names."""
    me = login_of(request)
    visible = teams.visible(request.viewer, next(iter(repositories_of(request)), None))
    choices: dict[str, tuple[str, list[str] | None]] = {"mine": ("Mine", [me])} if me else {}
    choices |= {f"team:{team.slug}": (team.name, team.logins) for team in visible}
    choices["all"] = ("All", None)
    key = key or request.GET.get("scope")
    tabs = [Tab(each, label, address(request, scope=each)) for each, (label, _) in choices.items()]
    if key and key.startswith("team:"):
        name = key.removeprefix("team:")
        if not (team := teams.find(name, visible)):
            error = f"There is no team called {name[:60]!r}. Choose another tab."
            return Scope(key, name[:60], [], tabs, me, visible, error)
        key = f"team:{team.slug}"
    if key not in choices:
        key = "all"
    return Scope(key, *choices[key], tabs, me, visible)


def whole_number(request: Request, name: str) -> int:
    """A query parameter, or 0 where it is absent or no number."""
    text = request.GET.get(name, "")
    return int(text) if text.isdecimal() and len(text) < 16 else 0


def address(request: Request, **changes: str | int | None) -> str:
    """This page's address, back at its start, with some parameters set or dropped."""
    parameters = request.GET.copy()
    for name, value in (dict.fromkeys(("page", "group", "stack", "pull")) | changes).items():
        if value:
            parameters[name] = str(value)
        else:
            parameters.pop(name, None)
    return f"{request.path}?{parameters.urlencode(safe=':@')}".rstrip("?")
