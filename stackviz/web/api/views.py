"""The API's repositories, stacks and PRs."""

from django.http import HttpRequest, HttpResponse
from ninja import P, QueryEx
from ninja.errors import HttpError

from stackviz.accounts.access import Request
from stackviz.stacks import public, queries, search
from stackviz.stacks.public import Page
from stackviz.web.api.base import api, json_response, returns
from stackviz.web.board.scope import scope_of


@api.get("/repos", operation_id="list_repositories", openapi_extra=returns(Page[public.Repository]))
def list_repositories(request: Request) -> HttpResponse:
    """The repositories that you may read."""
    items = [public.repository(row) for row in request.viewer.repositories()]
    return json_response(Page(items, len(items)))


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
    return json_response(found)


@api.get(
    "/repos/{owner}/{repo}/pulls/{number}",
    operation_id="get_pull",
    openapi_extra=returns(public.Pull),
)
def get_pull(request: Request, owner: str, repo: str, number: int) -> HttpResponse:
    """One PR, with its blockers, CI failures and history."""
    if not (found := queries.pulls(request.repository, _site(request), numbers=[number])):
        raise HttpError(404, f"#{number} of {request.repository} is not stored here.")
    return json_response(found[0])


def _query(request: Request, text: str) -> search.Query:
    return scope_of(request, "all").parse(text) if text else search.Query()


def _site(request: HttpRequest) -> str:
    return request.build_absolute_uri("/").removesuffix("/")
