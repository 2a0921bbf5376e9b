"""Why a job failed, from its log and its annotations."""

import httpx

from stackviz.formats.logs import Explanation, explain
from stackviz.snapshot import FailedCheck
from stackviz.sources.checks import set_errors
from stackviz.sources.github.answer import dig
from stackviz.sources.github.errors import Unreadable
from stackviz.sources.github.reads import Endpoint
from stackviz.sources.github.remote import Remote

LOG_LIMIT = 5_000_000

ANNOTATIONS = Endpoint(
    name="Annotations",
    gives="the annotations of failed jobs",
    needs="Checks",
    example=lambda example: f"/check-runs/{example.job_id}/annotations" if example.job_id else None,
)
LOGS = Endpoint(
    name="Logs",
    gives="job logs",
    needs="Actions",
    example=lambda example: f"/actions/jobs/{example.job_id}/logs" if example.job_id else None,
)


def read_errors(remote: Remote, check: FailedCheck, *, with_log: bool = True) -> None:
    """Set its `errors`, to none if GitHub has neither log nor annotations.

    The log comes first, as an annotation is often boilerplate and never has the lines around it.
    """
    log = _log(remote, check.id) if with_log else ""

    def read(annotations: list[str]) -> Explanation:
        return explain(log, annotations=annotations, job=check.name, repository=remote.name)

    found = read([])
    if found.generic and (annotations := _annotations(remote, check.id)):
        found = read(annotations)
    set_errors(check, found)


def _annotations(remote: Remote, job_id: int | None) -> list[str]:
    try:
        annotations = remote.rest(ANNOTATIONS, f"/check-runs/{job_id}/annotations", per_page=100)
    except Unreadable:
        return []
    failures = (item for item in annotations if dig(item, "annotation_level") == "failure")
    return [item.get("message") or "" for item in failures]


def _log(remote: Remote, job_id: int | None) -> str:
    path = f"/repos/{remote.name}/actions/jobs/{job_id}/logs"

    def download() -> bytes:
        with remote.client.download(path) as response:
            length = response.headers.get("content-length", "")
            if not length.isdecimal() or int(length) <= LOG_LIMIT:
                return _read(response)
        # The error is at the end. GitHub's storage takes no "last N bytes" range.
        with remote.client.download(path, start=int(length) - LOG_LIMIT) as response:
            return _read(response)

    try:
        with remote.using(LOGS):
            return remote.client.persist(download).decode(errors="replace")
    except Unreadable:
        return ""


def _read(response: httpx.Response) -> bytes:
    data = bytearray()
    for chunk in response.iter_bytes():
        data += chunk
        if len(data) >= LOG_LIMIT:
            break
    return bytes(data[:LOG_LIMIT])
