"""The name of a job of which only a link is known."""

from stackviz.snapshot import FailedCheck
from stackviz.sources.github.errors import Unreadable
from stackviz.sources.github.reads import Endpoint
from stackviz.sources.github.remote import Remote

JOB = Endpoint(
    name="Job",
    gives="the jobs that reverted PRs broke",
    needs="Actions",
    example=lambda example: f"/actions/jobs/{example.job_id}" if example.job_id else None,
)


def fetch_job(remote: Remote, job_id: int) -> FailedCheck | None:
    try:
        job = remote.rest(JOB, f"/actions/jobs/{job_id}")
    except Unreadable:
        return None
    name = " / ".join(filter(None, [job.get("workflow_name"), job["name"]]))
    return FailedCheck(name=name, id=job_id, url=job.get("html_url"))
