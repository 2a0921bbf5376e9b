"""The read-only JSON API. The access middleware has checked the viewer and the repository."""

from typing import Any

import msgspec
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils import timezone
from ninja import NinjaAPI
from ninja.errors import ValidationError

from stackviz import __version__
from stackviz.errors import UserError
from stackviz.stacks.public import TIME_HEADER, Error

_RETURNED: list[Any] = [Error]  # the types that the OpenAPI description defines


class API(NinjaAPI):
    """Responses skip pydantic, for speed, so their schemas come from the msgspec types."""

    def get_openapi_schema(self, **kwargs: Any) -> Any:
        schema = super().get_openapi_schema(**kwargs)
        schema["components"] = {
            "schemas": _schemas(*_RETURNED)[1],
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        }
        return schema


def _schemas(*types: Any) -> tuple[tuple[dict[str, Any], ...], dict[str, Any]]:
    return msgspec.json.schema_components(types, ref_template="#/components/schemas/{name}")


def returns(kind: Any) -> dict[str, Any]:
    """An operation's `openapi_extra`."""
    _RETURNED.append(kind)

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


def json_response(value: object) -> HttpResponse:
    headers = {"Content-Type": "application/json", TIME_HEADER: timezone.now().isoformat()}
    return HttpResponse(msgspec.json.encode(value), headers=headers)
