"""The API's repositories, stacks and PRs."""

from django.core.cache import cache
from django.http import HttpRequest, HttpResponse
from ninja import P, QueryEx
from ninja.errors import HttpError

from stackviz.accounts.access import Request
from stackviz.stacks import public, queries, search
from stackviz.stacks.models import Repository
from stackviz.stacks.public import Page
from stackviz.sync import focus, requests
from stackviz.web.api.base import api, json_response, returns
from stackviz.web.board.scope import scope_of

_REFRESH_SECONDS = 5


@api.get("/repos", operation_id="list_repositories", openapi_extra=returns(Page[public.Repository]))
def list_repositories(request: Request) -> HttpResponse:
    """The repositories that you may read."""
    items = [public.repository(row) for row in request.viewer.repositories()]
    return json_response(Page(items, len(items)))


@api.get(
    "/repos/{owner}/{repo}", operation_id="get_repository", openapi_extra=returns(public.Repository)
)
def get_repository(request: Request, owner: str, repo: str) -> HttpResponse:
    """One repository. A former name leads to it too."""
    return json_response(public.repository(request.repository))


@api.get(
    "/repos/{owner}/{repo}/stacks",
    operation_id="list_stacks",
    openapi_extra=returns(Page[public.Stack]),
)
def list_stacks(
    request: Request,
    owner: str,
    repo: str,
    limit: QueryEx[int, P(ge=0, le=public.MAX_PAGE)] = 100,
    offset: QueryEx[int, P(ge=0, le=10**9)] = 0,
    q: QueryEx[str, P(description="A filter, as on the board")] = "",
    finished: QueryEx[bool, P(alias="all", description="Landed and closed stacks too")] = False,
) -> HttpResponse:
    """A repository's open stacks, the most recently active first."""
    query = _query(request, "is:all " * finished + q)
    return json_response(queries.stacks(request.repository, query, _site(request), limit, offset))


@api.get(
    "/repos/{owner}/{repo}/stacks/{stack_id}",
    operation_id="get_stack",
    openapi_extra=returns(public.Stack),
)
def get_stack(request: Request, owner: str, repo: str, stack_id: int) -> HttpResponse:
    """One stack. The id of a stack that joined another gives that other."""
    if not (found := queries.stack(request.repository, stack_id, _site(request))):
        raise HttpError(404, f"{request.repository} has no stack {stack_id}.")
    focus.mark([found.id])
    return json_response(found)


@api.get(
    "/repos/{owner}/{repo}/pulls",
    operation_id="find_pulls",
    openapi_extra=returns(Page[public.Pull]),
)
def find_pulls(
    request: Request,
    owner: str,
    repo: str,
    number: QueryEx[list[int], P(max_length=public.MAX_NAMED)] = [],  # noqa: B006
    branch: QueryEx[list[str], P(max_length=public.MAX_NAMED)] = [],  # noqa: B006
    head: QueryEx[list[str], P(max_length=public.MAX_NAMED)] = [],  # noqa: B006
    refresh: QueryEx[bool, P(description="Also have them read from GitHub again")] = False,
) -> HttpResponse:
    """The stored PRs with any of these numbers, head branches or head commits, newest first."""
    found = queries.pulls(
        request.repository, _site(request), numbers=number, branches=branch, head_shas=head
    )
    if refresh and request.repository.followed:
        _refresh(request.repository, {*number, *(p.number for p in found if p.state == "open")})
    return json_response(Page(found, len(found)))


@api.get(
    "/repos/{owner}/{repo}/pulls/{number}",
    operation_id="get_pull",
    openapi_extra=returns(public.Pull),
)
def get_pull(request: Request, owner: str, repo: str, number: int) -> HttpResponse:
    """One PR, with its blockers, CI failures and history."""
    if not (found := queries.pulls(request.repository, _site(request), numbers=[number])):
        raise HttpError(404, f"#{number} of {request.repository} is not stored here.")
    focus.mark(pull.stack for pull in found if pull.stack)
    return json_response(found[0])


def _refresh(repository: Repository, numbers: set[int]) -> None:
    """A client that asks in a tight loop must not spend GitHub's rate limit."""
    keys = {number: f"refresh:{repository.pk}:{number}" for number in numbers}
    due = [number for number, key in keys.items() if cache.add(key, True, _REFRESH_SECONDS)]
    requests.request_pulls(repository, due)


def _query(request: Request, text: str) -> search.Query:
    return scope_of(request, "all").parse(text) if text else search.Query()


def _site(request: HttpRequest) -> str:
    return request.build_absolute_uri("/").removesuffix("/")
