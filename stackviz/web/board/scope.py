"""Whose stacks a page shows, and from which repositories."""

import re
from dataclasses import dataclass

from stackviz.accounts import teams
from stackviz.accounts.access import Request
from stackviz.accounts.models import Team
from stackviz.errors import UserError
from stackviz.stacks import search
from stackviz.stacks.models import Repository
from stackviz.stacks.repositories import worth_listing

_USER = re.compile(r"user:@?([\w.\[\]-]{1,100})", re.ASCII)
_TEAM_TABS = 3


@dataclass(frozen=True)
class Tab:
    key: str
    label: str
    url: str


@dataclass(frozen=True)
class Scope:
    key: str  # "user:LOGIN", "team:SLUG" or "all": it means the same to every reader
    label: str
    logins: list[str] | None  # lower case; None for everyone
    tabs: list[Tab]
    me: str
    teams: list[Team]
    error: str = ""
    page_url: str = ""  # in place of a URL with scope=mine, so that it can be shared

    @property
    def user(self) -> str:
        """The one person whose stacks these are, if any."""
        return self.key.removeprefix("user:") if self.key.startswith("user:") else ""

    @property
    def more_tabs(self) -> list[Tab]:
        """The teams that go into a menu: all but a few, the chosen one and the reader's first."""
        if len(self.teams) <= _TEAM_TABS + 1:
            return []
        ranked = sorted(
            self.teams, key=lambda t: (f"team:{t.slug}" != self.key, self.me not in t.logins)
        )
        keys = {f"team:{team.slug}" for team in ranked[_TEAM_TABS:]}
        return [tab for tab in self.tabs if tab.key in keys]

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
    """The scope that `key` or else the URL names. "mine" is short for the reader's own."""
    me = login_of(request)
    visible = teams.visible(request.viewer, next(iter(repositories_of(request)), None))
    key, page_url = key or request.GET.get("scope") or "all", ""
    if key == "mine" and me:
        key = f"user:{me}"
        page_url = with_scope(request, key) if request.GET.get("scope") == "mine" else ""
    choices: dict[str, tuple[str, list[str] | None]] = {f"user:{me}": ("Mine", [me])} if me else {}
    if user := _USER.fullmatch(key):
        login = user[1].lower()
        key = f"user:{login}"
        choices.setdefault(key, (login, [login]))
    choices |= {f"team:{team.slug}": (team.name, team.logins) for team in visible}
    choices["all"] = ("All", None)
    tabs = [Tab(each, label, address(request, scope=each)) for each, (label, _) in choices.items()]
    if key.startswith("team:"):
        name = key.removeprefix("team:")
        if not (team := teams.find(name, visible)):
            error = f"There is no team called {name[:60]!r}. Choose another tab."
            return Scope(key, name[:60], [], tabs, me, visible, error)
        key = f"team:{team.slug}"
    if key not in choices:
        key = "all"
    return Scope(key, *choices[key], tabs, me, visible, page_url=page_url)


def with_scope(request: Request, key: str) -> str:
    """This very page's URL, with its scope spelled out."""
    parameters = request.GET.copy()
    parameters["scope"] = key
    return f"{request.path}?{parameters.urlencode(safe=':@')}"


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
