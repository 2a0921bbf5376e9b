"""Annotations and job logs."""

from tests.fake_github.messages import Reply


def prepare(repo):
    repo.annotations, repo.logs = {}, {}  # by job id


def _annotations(github, request, name, job):
    messages = github.find(name).annotations.get(int(job), [])
    return [{"annotation_level": "failure", "message": message} for message in messages]


def _log_address(github, request, name, job):
    if int(job) not in github.find(name).logs:
        return Reply({"message": "Gone"}, 410)
    return Reply(status=302, headers={"Location": f"{github.url}/storage/{name}/{job}?sig=x"})


def _job(github, request, name, job):
    for checks in github.find(name).commit_checks.values():
        for check in checks:
            if check.get("databaseId") == int(job):
                names = {"name": check["name"], "workflow_name": check["workflowName"]}
                return {"id": int(job), "html_url": check["detailsUrl"], **names}
    return Reply({"message": "Not Found"}, 404)


ROUTES = {
    ("GET", r"/repos/(.+)/actions/jobs/(\d+)"): _job,
    ("GET", r"/repos/(.+)/check-runs/(\d+)/annotations"): _annotations,
    ("GET", r"/repos/(.+)/actions/jobs/(\d+)/logs"): _log_address,
}
