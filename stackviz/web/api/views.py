"""The read-only JSON API. The access middleware has checked the viewer and the repository."""

from typing import Any, Generic, TypeVar

import msgspec
from django.http import HttpRequest, HttpResponse, JsonResponse
from ninja import NinjaAPI, P, QueryEx
from ninja.errors import HttpError, ValidationError

from stackviz import __version__
from stackviz.accounts.access import Request
from stackviz.errors import UserError
from stackviz.stacks import public, search
from stackviz.stacks.models import Stack
from stackviz.web.board.scope import scope_of

MAX_LIMIT = 10_000

Item = TypeVar("Item")


class Page(msgspec.Struct, Generic[Item]):
    """`count` is the number of matches, on this page or not."""

    items: list[Item]
    count: int


class Error(msgspec.Struct):
    detail: str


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
    limit: QueryEx[int, P(ge=0, le=MAX_LIMIT)] = 100,
    offset: QueryEx[int, P(ge=0, le=10**9)] = 0,
    q: QueryEx[str, P(description="A filter, as on the board")] = "",
    finished: QueryEx[bool, P(alias="all", description="Landed and closed stacks too")] = False,
) -> HttpResponse:
    """A repository's open stacks, the most recently active first."""
    found = search.stacks([request.repository], _query(request, "is:all " * finished + q))
    rows = found.only("answer_json")[offset : offset + limit]
    name, site = request.repository.name, _site(request)
    return _json(Page([public.stack(row, name, site) for row in rows], found.count()))


@api.get(
    "/repos/{owner}/{repo}/stacks/{stack_id}",
    operation_id="get_stack",
    openapi_extra=_returns(public.Stack),
)
def get_stack(request: Request, owner: str, repo: str, stack_id: int) -> HttpResponse:
    """One stack. The id of a stack that joined another gives that other."""
    row = Stack.by_any_id(stack_id, [request.repository])
    if not row:
        raise HttpError(404, f"{request.repository} has no stack {stack_id}.")
    return _json(public.stack(row, request.repository.name, _site(request)))


@api.get(
    "/repos/{owner}/{repo}/pulls/{number}",
    operation_id="get_pull",
    openapi_extra=_returns(public.Pull),
)
def get_pull(request: Request, owner: str, repo: str, number: int) -> HttpResponse:
    """One PR, with its blockers, CI failures and history."""
    row = public.pulls(request.repository).filter(number=number).first()
    if not row:
        raise HttpError(404, f"#{number} of {request.repository} is not stored here.")
    return _json(public.pull(row, request.repository.name, _site(request)))


def _query(request: Request, text: str) -> search.Query:
    return scope_of(request, "all").parse(text) if text else search.Query()


def _site(request: HttpRequest) -> str:
    return request.build_absolute_uri("/").removesuffix("/")


def _json(value: object) -> HttpResponse:
    return HttpResponse(msgspec.json.encode(value), content_type="application/json")
