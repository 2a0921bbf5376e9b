from django.conf import settings
from django.db import Error, connection
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from stackviz import __version__
from stackviz.accounts import access
from stackviz.notify import delivery
from stackviz.stacks.models import Stack
from stackviz.sync.health import health, stalled
from stackviz.web.live import is_stale
from stackviz.web.status import heartbeat, landing, probes


@access.public
@require_safe
@never_cache
def healthz(request: HttpRequest) -> HttpResponse:
    """503 only when this process cannot serve pages: restarting it would not fix a worker."""
    try:
        probes.read_every_table()
        worker, sound = bool(heartbeat.live_workers()), not probes.a_page_met_damage()
        state = "stalled" if stalled() else "ok"
    except Error:
        connection.close()
        sound = False
    if not sound:
        return JsonResponse({"status": "failing", "database": False, "worker": None}, status=503)
    return JsonResponse({"status": state, "database": True, "worker": worker})


@access.admin
@require_safe
def status(request: access.Request) -> HttpResponse:
    sync = health()
    waiting, failed, channels = delivery.health()
    due = Stack.objects.filter(look_again_at__lte=timezone.now())
    context = {
        "rows": [
            (row, is_stale(row), sync.missing.get(row.name))
            for row in request.viewer.repositories()
        ],
        "landing": landing.card(request.viewer.repositories()),
        "sync": sync,
        "verdicts_due": due.filter(repository__in=request.viewer.repositories()).count(),
        "messages_waiting": waiting,
        "messages_failed": failed,
        "channels": channels,
        "workers": heartbeat.live_workers(),
        "version": __version__,
        "database": connection.display_name,
        "broker": "Redis" if settings.BROKER_URL else "embedded",
        "poll_seconds": settings.POLL_SECONDS,
        "webhooks": bool(settings.GITHUB_WEBHOOK_SECRET),
    }
    return render(request, "status/page.html", context)
