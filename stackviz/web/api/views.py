"""The read-only JSON API. The access middleware has checked the viewer and the repository."""

from typing import Any

import msgspec
from django.http import HttpRequest, HttpResponse, JsonResponse
from ninja import NinjaAPI, P, QueryEx
from ninja.errors import HttpError, ValidationError

from stackviz import __version__
from stackviz.accounts.access import Request
from stackviz.errors import UserError
from stackviz.stacks import public, queries, search
from stackviz.stacks.public import Error, Page
from stackviz.web.board.scope import scope_of


class API(NinjaAPI):
    """Responses skip pydantic, for speed, so their schemas come from the msgspec types."""

    def get_openapi_schema(self, **kwargs: Any) -> Any:
        schema = super().get_openapi_schema(**kwargs)
        schema["components"] = {
            "schemas": _schemas(Page[public.Repository], Page[public.Stack], public.Pull, Error)[1],
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        }
        return schema


def _schemas(*types: Any) -> tuple[tuple[dict[str, Any], ...], dict[str, Any]]:
    return msgspec.json.schema_components(types, ref_template="#/components/schemas/{name}")


def _returns(kind: Any) -> dict[str, Any]:
    def response(description: str, of: Any) -> dict[str, Any]:
        schema = _schemas(of)[0][0]
        return {"description": description, "content": {"application/json": {"schema": schema}}}

    return {"responses": {200: response("OK", kind), "4XX": response("Refused", Error)}}


api = API(
    title="stackviz",
    version=__version__,
    description="Stacks of pull requests, their verdicts and their history.",
    docs_url=None,  # its page loads scripts from elsewhere
    urls_namespace="api",
    openapi_extra={"security": [{"token": []}, {}]},
)


@api.exception_handler(UserError)
def _bad_filter(request: HttpRequest, error: Any) -> HttpResponse:
    return JsonResponse({"detail": str(error)}, status=400)


@api.exception_handler(ValidationError)
def _bad_parameter(request: HttpRequest, error: Any) -> HttpResponse:
    reasons = [f"{each['loc'][-1]}: {each['msg']}." for each in error.errors]
    return JsonResponse({"detail": " ".join(reasons)}, status=422)


@api.get(
    "/repos", operation_id="list_repositories", openapi_extra=_returns(Page[public.Repository])
)
def list_repositories(request: Request) -> HttpResponse:
    """The repositories that you may read."""
    items = [public.repository(row) for row in request.viewer.repositories()]
    return _json(Page(items, len(items)))


@api.get(
    "/repos/{owner}/{repo}/stacks",
    operation_id="list_stacks",
    openapi_extra=_returns(Page[public.Stack]),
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
    return _json(queries.stacks(request.repository, query, _site(request), limit, offset))


@api.get(
    "/repos/{owner}/{repo}/stacks/{stack_id}",
    operation_id="get_stack",
    openapi_extra=_returns(public.Stack),
)
def get_stack(request: Request, owner: str, repo: str, stack_id: int) -> HttpResponse:
    """One stack. The id of a stack that joined another gives that other."""
    if not (found := queries.stack(request.repository, stack_id, _site(request))):
        raise HttpError(404, f"{request.repository} has no stack {stack_id}.")
    return _json(found)


@api.get(
    "/repos/{owner}/{repo}/pulls/{number}",
    operation_id="get_pull",
    openapi_extra=_returns(public.Pull),
)
def get_pull(request: Request, owner: str, repo: str, number: int) -> HttpResponse:
    """One PR, with its blockers, CI failures and history."""
    if not (found := queries.pulls(request.repository, _site(request), numbers=[number])):
        raise HttpError(404, f"#{number} of {request.repository} is not stored here.")
    return _json(found[0])


def _query(request: Request, text: str) -> search.Query:
    return scope_of(request, "all").parse(text) if text else search.Query()


def _site(request: HttpRequest) -> str:
    return request.build_absolute_uri("/").removesuffix("/")


def _json(value: object) -> HttpResponse:
    return HttpResponse(msgspec.json.encode(value), content_type="application/json")
