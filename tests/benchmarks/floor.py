"""The unit that every budget is stated in, and a timer that measures against it."""

import statistics
import time
from collections.abc import Callable
from typing import NamedTuple

from django.core.handlers.wsgi import WSGIHandler
from django.http import HttpResponse
from django.template import engines
from django.test import RequestFactory, override_settings
from django.urls import path

from stackviz.stacks.models import Stack

_TABLE = engines["django"].from_string(
    "<table>{% for row in rows %}<tr><td>{{ row.id }}</td><td>{{ row.open }}</td>"
    "<td>{{ row.verdict }}</td><td>{{ row.size }}</td><td>{{ row.waits_on }}</td>"
    '<td>{{ row.activity_at|date:"Y-m-d H:i" }}</td></tr>{% endfor %}</table>'
)


def floor_query(repository):
    newest = Stack.objects.filter(repository=repository, verdict="landed").order_by("-activity_at")
    return newest.values("id", "open", "verdict", "size", "waits_on", "activity_at")[:100]


def _floor_view(request, repository):
    return HttpResponse(_TABLE.render({"rows": floor_query(repository)}))


urlpatterns = [path("<int:repository>", _floor_view)]


class _BareHandler(WSGIHandler):
    """No middleware, so that stackviz's own counts against stackviz."""

    def __init__(self):
        with override_settings(MIDDLEWARE=[]):
            super().__init__()

    def get_response(self, request):
        request.urlconf = __name__
        return super().get_response(request)


def getter(address, status=200, handler=None, **environ) -> Callable[[], bytes]:
    """A function that makes one request in this process, as a WSGI server would."""
    handler = handler or WSGIHandler()
    prepared = RequestFactory().get(address, HTTP_HOST="localhost", **environ).environ

    def get():
        response = handler(dict(prepared), lambda *_: None)
        body = b"".join(response)
        response.close()
        assert response.status_code == status, f"{address} answered {response.status_code}"
        return body

    return get


def floor(repository) -> Callable[[], bytes]:
    get = getter(f"/{repository.pk}", handler=_BareHandler())
    assert get().count(b"<tr>") == 100, "The floor needs 100 landed stacks"
    return get


class Timing(NamedTuple):
    seconds: float
    floors: float


def measure(work, floor, rounds=30, before=lambda: None) -> Timing:
    """Alternate `work` with the floor, and compare medians. `before` is not timed."""
    ours, floors = [], []
    for _ in range(rounds + 1):
        before()
        ours.append(_seconds(work))
        floors.append(_seconds(floor))
    median = statistics.median(ours[1:])  # the first round warms up
    return Timing(median, median / statistics.median(floors[1:]))


def _seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start
