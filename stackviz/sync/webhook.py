"""GitHub's webhooks. One only says what to read again, so order and repeats do not matter."""

import binascii
import hmac
from datetime import datetime, timedelta

import msgspec
from django.conf import settings
from django.db import OperationalError, transaction
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST

from stackviz.rules.branches import ghstack_role
from stackviz.stacks import repositories
from stackviz.stacks.models import Repository
from stackviz.sync import budget
from stackviz.sync.gate import Gate
from stackviz.sync.models import Delivery, RepositorySync
from stackviz.sync.requests import request_poll, request_pulls, request_summaries

MAX_BYTES = 25 * 1024 * 1024
_REMEMBERED_FOR = timedelta(days=3)  # as long as GitHub offers to deliver again
_GAP, _SLOW_GAP = timedelta(seconds=3), timedelta(seconds=30)
_SLOW_BELOW_POINTS = 4000
_POLL_EVENTS = {"repository", "public", "issues"}


_storing = Gate(patience_seconds=3)


class _Present(msgspec.Struct):
    """An object that matters only by being there."""


class _Part(msgspec.Struct):
    id: int | None = None
    full_name: str = ""
    number: int = 0
    head_sha: str = ""
    conclusion: str | None = None
    pull_request: _Present | None = None


class _Payload(msgspec.Struct):
    """The little that is read. The rest is skipped, not built."""

    repository: _Part | None = None
    pull_request: _Part | None = None
    issue: _Part | None = None
    check_run: _Part | None = None
    check_suite: _Part | None = None
    sha: str = ""
    ref: str | None = None


def _reply(status: int, text: str) -> HttpResponse:
    return HttpResponse(text + "\n", status=status, content_type="text/plain")


@csrf_exempt
@require_POST
def receive(request: HttpRequest) -> HttpResponse:
    if not settings.GITHUB_WEBHOOK_SECRET:
        return _reply(403, "Webhooks are off. Set GITHUB_WEBHOOK_SECRET to turn them on.")
    length = request.headers.get("Content-Length", "")
    if length.isdecimal() and int(length) > MAX_BYTES:
        return _reply(413, "A webhook may hold at most 25 MB.")
    body = request.read(MAX_BYTES)  # `request.body` has a lower limit
    digest = hmac.new(settings.GITHUB_WEBHOOK_SECRET.encode(), body, "sha256").hexdigest()
    signature = request.headers.get("X-Hub-Signature-256", "")
    if not hmac.compare_digest(signature.encode(), f"sha256={digest}".encode()):
        return _reply(403, "The signature is wrong. Give GitHub the same GITHUB_WEBHOOK_SECRET.")
    try:
        if request.content_type == "application/x-www-form-urlencoded":
            body = _form_payload(body)
        payload = msgspec.json.decode(body, type=_Payload)
    except (msgspec.DecodeError, ValueError, RecursionError):
        return _reply(400, "The payload is not GitHub's JSON.")
    if not (repository := _followed(payload.repository)):
        return _reply(200, "Ignored: the repository is not followed.")
    try:
        with _storing.enter(), transaction.atomic():
            if not _is_new(request.headers.get("X-GitHub-Delivery", "")):
                return _reply(200, "Ignored: delivered before.")
            _schedule(repository, request.headers.get("X-GitHub-Event", ""), payload)
    except (TimeoutError, OperationalError):
        return _reply(503, "The database is busy. The next poll will find this change.")
    return _reply(202, "Accepted.")


def _form_payload(form: bytes) -> bytes:
    """Read as quoted-printable, which has `=` for `%`. urllib needs 80 times the form's size."""
    value = (b"&" + form).partition(b"&payload=")[2].partition(b"&")[0]
    return binascii.a2b_qp(value.translate(bytes.maketrans(b"%+", b"= ")))


def _followed(named: _Part | None) -> Repository | None:
    if not named:
        return None
    found = Repository.objects.filter(github_id=named.id).first() if named.id else None
    found = found or repositories.find(named.full_name)
    return found if found and found.followed else None


def _is_new(delivery: str) -> bool:
    now = timezone.now()
    Delivery.objects.filter(received_at__lt=now - _REMEMBERED_FOR).delete()
    return (
        not delivery
        or Delivery.objects.get_or_create(id=delivery[:100], defaults={"received_at": now})[1]
    )


def _schedule(repository: Repository, event: str, payload: _Payload) -> None:
    at = _next_read(repository)
    check = payload.check_run or payload.check_suite
    branch = (payload.ref or "").removeprefix("refs/heads/") if event == "push" else ""
    repositories.lock(repository)
    if pull := payload.pull_request:
        request_pulls(repository, [pull.number], at=at)
    elif payload.issue and payload.issue.pull_request is not None:
        request_pulls(repository, [payload.issue.number], at=at)
    elif sha := check.head_sha if check else payload.sha:
        # A fork's checks name no PR, so they are matched by commit.
        # A re-run that fails anew leaves the counts as they were.
        failed = payload.check_run is not None and payload.check_run.conclusion == "failure"
        request_summaries(repository, Q(head_sha=sha), at, relist=failed)
    elif ghstack_role(branch) == "orig":
        head = branch.removesuffix("orig") + "head"
        pulls = repository.pulls.filter(head_ref=head, state="open")
        request_pulls(repository, pulls.values_list("number", flat=True), at=at)
    elif event in _POLL_EVENTS or (branch and branch == repository.default_branch):
        request_poll(repository, at)


def _next_read(repository: Repository) -> datetime:
    """The first event is read at once. Those that follow it closely wait, and share requests."""
    now = timezone.now()
    gap = _SLOW_GAP if budget.points_below(_SLOW_BELOW_POINTS) else _GAP
    last = RepositorySync.objects.filter(pk=repository.pk).values_list("stepped_at", flat=True)
    return max(now, min(last.first() or now - gap, now) + gap)
