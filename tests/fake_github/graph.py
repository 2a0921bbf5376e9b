"""The fake's state as GraphQL objects: dicts whose callable values take a field's arguments."""

import itertools
import re
from collections import Counter
from datetime import datetime
from functools import partial

from graphql import GraphQLError


def refusal(kind, message):
    return GraphQLError(message, extensions={"type": kind})


def connection(items, wrap=lambda item: item):
    """`items` is a list, or a function that gives an iterable."""

    def resolve(info, first=None, last=None, after=None, **filters):
        if not 1 <= (first or last or 0) <= 100:
            raise refusal("EXCESSIVE_PAGINATION", "`first` must be between 1 and 100.")
        found = items(**filters) if callable(items) else items
        start = int(after or 0)
        page = (
            list(found)[-last:] if last else list(itertools.islice(found, start, start + first + 1))
        )
        more = not last and len(page) > first
        return {
            "nodes": lambda info: [wrap(item) for item in page[: first or last]],
            "pageInfo": {"hasNextPage": more, "endCursor": str(start + (first or 0))},
        }

    return resolve


def user(person):
    return person and {"__typename": person.get("__typename", "User"), "login": person["login"]}


def root(github):
    def repository(info, owner, name):
        if found := github.find(f"{owner}/{name}"):
            return Graph(github, found).repository
        raise refusal("NOT_FOUND", f"Could not resolve to a Repository with the name '{name}'.")

    def authored(login, repos):
        return [
            Graph(github, repo).pull(pull)
            for repo in repos
            for pull in repo.pulls.values()
            if pull["state"] == "OPEN" and (pull["author"] or {}).get("login") == login
        ]

    def search(info, query, first, **ignored):
        words = dict(word.split(":") for word in query.split())
        return connection(authored(words["author"], [github.find(words["repo"])]))(info, first)

    def organization(info, login):
        def team(info, slug):
            members = github.teams.get(f"{login}/{slug}")
            return members and {"members": connection(members, lambda name: {"login": name})}

        return {"team": team}

    own = connection(lambda **filters: authored(github.viewer, github.repos))
    return {
        "graph": Graph(github, None),
        "repository": repository,
        "viewer": {"login": github.viewer, "pullRequests": own},
        "search": search,
        "organization": organization,
    }


class Graph:
    def __init__(self, github, repo):
        self.github, self.repo = github, repo

    @property
    def repository(self):
        repo = self.repo
        return {
            "graph": self,
            "databaseId": repo.id,
            "nameWithOwner": repo.name,
            "isPrivate": repo.private,
            "defaultBranchRef": lambda info: self.ref(repo.default_branch),
            "ref": lambda info, qualifiedName: self.ref(qualifiedName.removeprefix("refs/heads/")),
            "refs": connection(
                lambda query, **_: sorted(name for name in repo.refs if query in name), self.ref
            ),
            "object": self.object,
            "issues": connection(
                self.issues,
                lambda i: i | {"labels": connection(i["labels"], lambda name: {"name": name})},
            ),
            "pullRequest": self.pull_request,
            "pullRequests": self.pull_requests,
        }

    def issues(self, labels=None, **filters):
        """The last changed first."""
        dated = [{"updatedAt": "2023-01-01T00:00:00Z"} | issue for issue in self.repo.issues]
        found = [issue for issue in dated if not labels or set(labels) & set(issue["labels"])]
        return sorted(found, key=lambda issue: issue["updatedAt"], reverse=True)

    def pull_request(self, info, number):
        if number not in self.repo.pulls:
            raise refusal("NOT_FOUND", f"Could not resolve to a PullRequest numbered {number}.")
        return self.pull(self.repo.pulls[number])

    def pull_requests(self, info, first, orderBy, states=None, after=None, **branches):
        """A cursor holds the sort value, as GitHub's do."""
        field = {"CREATED_AT": "createdAt", "UPDATED_AT": "updatedAt"}[orderBy["field"]]
        assert orderBy["direction"] == "DESC"
        keyed = {
            f"{pull[field]} {number:010}": pull
            for number, pull in self.repo.pulls.items()
            if (not states or pull["state"] in states) and branches.items() <= pull.items()
        }
        keys = sorted((key for key in keyed if not after or key < after), reverse=True)
        page = connection(keys, lambda key: self.pull(keyed[key]))(info, first)
        page["pageInfo"]["endCursor"] = keys[:first][-1] if keys else None
        return page

    def pull(self, pull):
        repo = self.repo
        base = repo.refs.get(pull["baseRefName"]) or repo.refs.get(repo.default_branch)
        return {
            "baseRefOid": base or "0" * 40,
            **pull,
            "graph": self,
            "__typename": "PullRequest",
            "author": user(pull["author"]),
            "mergedBy": user(pull.get("mergedBy")),
            "reviewDecision": pull.get("reviewDecision") or None,
            "repository": lambda info: self.repository,
            "headRef": lambda info: self.ref(pull["headRefName"]),
            "labels": connection(pull["labels"]),
            "files": connection(pull["files"]),
            "comments": connection(pull["comments"], remark),
            "reviews": connection(pull["reviews"], remark),
            "timelineItems": connection(partial(timeline, pull), self.event),
            "statusCheckRollup": lambda info: self.rollup(pull["statusCheckRollup"]),
        }

    def event(self, event):
        closer = event.get("closer") and {"__typename": "Commit", "oid": event["closer"]}
        return event | {"actor": user(event.get("actor")), "closer": closer}

    def rollup(self, checks):
        """A check marked `unstarted` stands for a workflow that has a suite and no runs."""
        suites = self.suites(checks)
        if not (checks := [check for check in checks or [] if not check.get("unstarted")]):
            return None
        runs = Counter(c["conclusion"] or c["status"] for c in checks if "context" not in c)
        statuses = Counter(c["state"] for c in checks if "context" in c)
        states = runs + statuses

        def contexts(info, **page):
            counts = {
                f"{kind}CountsByState": [{"state": s, "count": n} for s, n in counter.items()]
                for kind, counter in (("checkRun", runs), ("statusContext", statuses))
            }
            return connection(checks, self.context)(info, **page) | counts

        failed = states.keys() & {"FAILURE", "ERROR", "CANCELLED", "TIMED_OUT"}
        running = states.keys() & {"IN_PROGRESS", "QUEUED", "PENDING"}
        state = "FAILURE" if failed else "PENDING" if running else "SUCCESS"
        return {"state": state, "contexts": contexts, "commit": {"checkSuites": suites}}

    def suites(self, checks):
        return connection(
            [check for check in checks or [] if check.get("unstarted")],
            lambda check: self.context(check)["checkSuite"] | {"conclusion": check["conclusion"]},
        )

    def context(self, check):
        if "context" in check:
            return check | {"graph": self}
        if not self.github.may_read_checks:
            return refusal("FORBIDDEN", "Resource not accessible by personal access token")
        ids = re.search(r"/actions/runs/(\d+)(?:/jobs?/(\d+))?", check.get("detailsUrl") or "")
        workflow = check.get("workflowName")
        run = workflow and {
            "databaseId": ids and int(ids[1]),
            "event": check.get("event", "pull_request"),
            "workflow": {"id": workflow, "name": workflow},
        }
        return {
            "graph": self,
            "shared": check,
            "databaseId": ids and ids[2] and int(ids[2]),
            **check,
            "conclusion": check["conclusion"] or None,
            "checkSuite": {"workflowRun": run or None},
        }

    def object(self, info, expression=None, oid=None):
        if oid:
            return self.commit(oid)
        text = self.repo.files.get(expression.removeprefix("HEAD:"))
        return None if text is None else {"__typename": "Blob", "text": text}

    def ref(self, name):
        if name not in self.repo.refs:
            return None
        tip = self.repo.refs[name]

        def compare(info, headRef):
            if headRef not in self.repo.refs:
                raise refusal("NOT_FOUND", f"Could not resolve head ref '{headRef}'.")
            head = self.repo.refs[headRef]
            behind = self.github.memo(tip, lambda: set(self.repo.history(tip)))
            ahead = itertools.takewhile(lambda oid: oid not in behind, self.repo.history(head))
            return {"aheadBy": len(list(ahead)), "headTarget": self.commit(head)}

        return {"graph": self, "name": name, "target": self.commit(tip), "compare": compare}

    def commit(self, oid):
        if not (commit := self.repo.commits.get(oid)):
            return None

        def history(since="1970-01-01T00:00:00Z", until="9999-01-01T00:00:00Z"):
            first, last = datetime.fromisoformat(since), datetime.fromisoformat(until)
            for older in self.repo.history(oid):
                if (
                    first
                    <= datetime.fromisoformat(self.repo.commits[older]["committedDate"])
                    <= last
                ):
                    yield older

        return commit | {
            "graph": self,
            "__typename": "Commit",
            "oid": oid,
            "tree": {"oid": commit["tree"]},
            "committer": {"user": commit.get("committer") and {"login": commit["committer"]}},
            "history": connection(history, self.commit),
            "statusCheckRollup": lambda info: self.rollup(self.repo.commit_checks.get(oid)),
        }


def timeline(pull, itemTypes=None):
    kinds = {name.title().replace("_", "") for name in itemTypes or []}
    return [event for event in pull["timeline"] if not kinds or event["__typename"] in kinds]


def remark(item):
    """A comment or a review."""
    key = item.get("fullDatabaseId") or item.get("url", "").partition("#issuecomment-")[2]
    return {
        "body": "",
        "authorAssociation": "NONE",
        "updatedAt": item.get("createdAt"),
        **item,
        "fullDatabaseId": str(key) if key else None,
        "author": user(item.get("author")),
    }
