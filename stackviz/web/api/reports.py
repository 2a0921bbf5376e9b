"""The API's figures for a repository: those of the report pages."""

from django.http import HttpResponse
from ninja import P, QueryEx

from stackviz.accounts.access import Request
from stackviz.errors import UserError
from stackviz.reports.activity import Activity, activity
from stackviz.reports.failures import Failures, failures
from stackviz.reports.standup import Standup, parse_since, standup
from stackviz.reports.waits import Waits, waits
from stackviz.web.api.base import api, json_response, returns
from stackviz.web.board.scope import Scope, scope_of
from stackviz.web.reports.failures import hits_in
from stackviz.web.reports.page import open_stacks

_ROOT = "/repos/{owner}/{repo}"

ScopeKey = QueryEx[str, P(description="all, mine or team:NAME")]
Since = QueryEx[str, P(description="A date, a time, or an age such as 7d")]
Filter = QueryEx[str, P(description="A filter, as on the board")]


@api.get(f"{_ROOT}/activity", operation_id="get_activity", openapi_extra=returns(Activity))
def get_activity(request: Request, owner: str, repo: str, scope: ScopeKey = "all") -> HttpResponse:
    """Lands and reverts by week, reverts by class, and the time from opening to landing."""
    return json_response(activity(request.repository, _scope(request, scope).logins))


@api.get(f"{_ROOT}/waits", operation_id="get_waits", openapi_extra=returns(Waits))
def get_waits(request: Request, owner: str, repo: str, scope: ScopeKey = "all") -> HttpResponse:
    """What the open stacks wait for, for how long, and who owes them a review."""
    return json_response(waits(open_stacks(request.repository, _scope(request, scope))))


@api.get(f"{_ROOT}/failures", operation_id="get_failures", openapi_extra=returns(Failures))
def get_failures(
    request: Request,
    owner: str,
    repo: str,
    scope: ScopeKey = "all",
    limit: QueryEx[int, P(ge=1, le=500)] = 100,
    offset: QueryEx[int, P(ge=0, le=10**9)] = 0,
) -> HttpResponse:
    """The causes of failures on open stacks, the trunk's state and the flakiest tests."""
    found = hits_in(request, _scope(request, scope))
    return json_response(failures(request.repository, found, limit, offset))


@api.get(f"{_ROOT}/standup", operation_id="get_standup", openapi_extra=returns(Standup))
def get_standup(
    request: Request,
    owner: str,
    repo: str,
    scope: ScopeKey = "all",
    since: Since = "",
    q: Filter = "",
) -> HttpResponse:
    """By person: what landed and was reverted since a date, and where the open stacks stand."""
    chosen = _scope(request, scope)
    report = standup(request.repository, parse_since(since), chosen.logins, chosen.parse(q))
    return json_response(report)


def _scope(request: Request, key: str) -> Scope:
    """A page falls back to All. A program must not take everyone's figures for a team's."""
    scope = scope_of(request, key or "all")
    if scope.error:
        raise UserError(scope.error)
    if scope.logins is None and key not in ("", "all"):
        raise UserError("scope must be all, team:NAME, or mine where your GitHub login is known.")
    return scope
