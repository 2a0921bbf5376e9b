"""Replays a situation: states of GitHub, in the corpus's form, that are synced or imported."""

import json
from copy import deepcopy
from datetime import datetime, timedelta
from io import StringIO

import time_machine
from django.core.management import call_command

from tests.fake_github.repository import check as new_check


def replay(situation, github, folder):
    """Each step is read once, a minute after the last, and the last at the situation's `now`."""
    name, steps = situation["repo"], situation["steps"]
    repo = github.repo(name)
    for index, step in enumerate(steps, 1):
        moment = datetime.fromisoformat(situation["now"]) - timedelta(minutes=len(steps) - index)
        if situation["via"] == "import":
            path = folder / f"step-{index}.json"
            path.write_text(json.dumps(step["pulls"]))
            arguments = ["import", "--repo", name, str(path)]
        else:
            load_step(repo, deepcopy(step))
            arguments = ["sync", name]
        with time_machine.travel(moment):
            call_command(*arguments, stdout=StringIO(), stderr=StringIO())


def load_step(repo, step):
    for oid, commit in step.get("commits", {}).items():
        repo.commits[oid] = {"tree": oid, **commit}
    repo.refs.update(step.get("refs", {}))
    repo.files.update(step.get("files", {}))
    for oid, checks in step.get("checks", {}).items():
        repo.commit_checks[oid] = [_stored(repo, check) for check in checks]
    for pull in step["pulls"]:
        pull["statusCheckRollup"] = [_stored(repo, c) for c in pull.get("statusCheckRollup", [])]
    repo.load(step["pulls"])


def _stored(repo, check):
    """Give a check run its ids, and put its log and annotations where the fake serves them."""
    if check["__typename"] != "CheckRun":
        return check
    ids = new_check(check["name"], run=check.pop("runId", 1))
    job = ids["databaseId"]
    if "log" in check:
        repo.logs[job] = check.pop("log")
    repo.annotations[job] = [each["message"] for each in check.pop("annotations", [])]
    return {"databaseId": job, "detailsUrl": ids["detailsUrl"], **check}
