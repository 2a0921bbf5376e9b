"""Snapshots, turned back into what GitHub would hold."""

from functools import cache

_CONCLUSIONS = {
    "failed": "FAILURE",
    "timed_out": "TIMED_OUT",
    "not_started": "STARTUP_FAILURE",
    "cancelled": "CANCELLED",
    "awaiting_approval": "ACTION_REQUIRED",
}


def stamp(moment):
    return moment and moment.strftime("%Y-%m-%dT%H:%M:%SZ")


def _user(login):
    return login and {"login": login}


def _known(fields):
    return {name: value for name, value in fields.items() if value is not None}


def store_commits(repo, commits):
    """Put them on the default branch, which is kept in order of date."""
    if not commits:
        return
    trunk = list(repo.history(repo.refs[repo.default_branch]))[::-1]
    for commit in commits:
        trunk += [] if commit.oid in repo.commits else [commit.oid]
        repo.commits[commit.oid] = {
            "message": commit.message,
            "committedDate": stamp(commit.committed_at),
            "committer": commit.committer,
            "tree": commit.oid,
        }
    trunk.sort(key=lambda oid: repo.commits[oid]["committedDate"])
    for parent, oid in zip([None, *trunk], trunk, strict=False):
        repo.commits[oid]["parents"] = [parent] if parent else []
    repo.refs[repo.default_branch] = trunk[-1]


def store_pull(repo, pull):
    fields = {
        "number": pull.number,
        "title": pull.title,
        "body": pull.body,
        "author": _user(pull.author),
        "state": pull.state,
        "isDraft": pull.draft,
        "createdAt": stamp(pull.created_at),
        "updatedAt": stamp(pull.updated_at),
        "closedAt": stamp(pull.closed_at),
        "mergedAt": stamp(pull.merged_at),
        "mergedBy": _user(pull.merged_by),
        "headRefName": pull.head_ref,
        "headRefOid": pull.head_sha,
        "baseRefName": pull.base_ref,
        "baseRefOid": pull.base_sha,
        "isCrossRepository": pull.from_fork,
        "mergeable": pull.mergeable,
        "reviewDecision": pull.review_decision,
        "labels": [{"name": name} for name in pull.labels or []],
        "comments": [_comment(comment) for comment in pull.comments or []],
        "reviews": [_review(review) for review in pull.reviews or []],
        "reviewRequests": [_user(login) for login in pull.review_requests or []],
        "files": [{"path": path} for path in pull.files or []],
        "timeline": pull.state_changes and [_event(change) for change in pull.state_changes],
    }
    repo.load([_known(fields)])
    if pull.checks:
        repo.set_checks(pull.number, _runs(repo, pull.checks))
    if pull.ancestry and pull.ancestry.commits:
        _store_orig(repo, pull)


def _comment(comment):
    return _known(
        {
            "author": _user(comment.author),
            "body": comment.body,
            "fullDatabaseId": comment.id,
            "createdAt": stamp(comment.created_at) or "2023-01-01T00:00:00Z",
            "updatedAt": stamp(comment.updated_at),
            "authorAssociation": comment.association,
        }
    )


def _review(review):
    return {
        "author": _user(review.author),
        "state": review.state,
        "body": review.body,
        "submittedAt": stamp(review.submitted_at),
    }


def _event(change):
    return {
        "__typename": f"{change.kind.title()}Event",
        "createdAt": stamp(change.at),
        "actor": _user(change.actor),
        "closer": change.commit,
    }


@cache
def _shared_run(name, conclusion):
    """Thousands of PRs pass the same jobs."""
    from tests.fake_github.repository import check

    return check(name, conclusion)


def _runs(repo, checks):
    passed = checks.passed or [f"pull / job {n}" for n in range(checks.passed_count)]
    running = checks.running or [f"pull / slow job {n}" for n in range(checks.running_count)]
    runs = [_shared_run(name, "SUCCESS") for name in passed]
    runs += [_shared_run(name, None) for name in running]
    runs += [_shared_run(name, "SKIPPED") for name in checks.skipped]
    for failed in checks.failed or []:
        extra = {"databaseId": failed.id, "completedAt": stamp(failed.finished_at)}
        runs.append(_shared_run(failed.name, _CONCLUSIONS[failed.outcome]) | _known(extra))
        if failed.excerpt:
            repo.annotations[runs[-1]["databaseId"]] = [failed.excerpt]
    return runs


def _store_orig(repo, pull):
    under = repo.refs[repo.default_branch]
    for commit in reversed(pull.ancestry.commits):
        repo.commits[commit.oid] = {
            "parents": [under],
            "message": commit.message,
            "committedDate": repo.pulls[pull.number]["updatedAt"],
            "tree": commit.tree,
        }
        under = commit.oid
    repo.refs[pull.head_ref.removesuffix("head") + "orig"] = under
