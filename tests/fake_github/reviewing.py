"""What authors and reviewers do to one PR of a fake repository, with GitHub's side effects."""

from dataclasses import dataclass

from tests.fake_github.repository import FakeRepository


def _reviewer(name):
    if "/" in name:
        return {"__typename": "Team", "slug": name.partition("/")[2]}
    return {"__typename": "User", "login": name}


@dataclass
class Reviewing:
    repo: FakeRepository
    number: int

    @property
    def pull(self):
        return self.repo.pulls[self.number]

    def ask(self, name, code_owner=False):
        self._end_request(name)
        self.pull["reviewRequests"].append(_reviewer(name) | {"codeOwner": code_owner})
        self._event("ReviewRequestedEvent", requestedReviewer=_reviewer(name))

    def withdraw(self, name):
        self._end_request(name)
        self._event("ReviewRequestRemovedEvent", requestedReviewer=_reviewer(name))

    def review(self, login, state="APPROVED", body=""):
        self.repo.review(self.number, login, state)
        commit = {"oid": self.pull["headRefOid"]}
        self.pull["reviews"][-1].update(body=body, commit=commit, authorAssociation="MEMBER")
        self._end_request(login)

    def dismiss(self, login, by):
        own = (r for r in reversed(self.pull["reviews"]) if r["author"]["login"] == login)
        next(review for review in own if review["state"] != "COMMENTED")["state"] = "DISMISSED"
        self._event("ReviewDismissedEvent", by, review={"author": _reviewer(login)})

    def mark_ready(self):
        self.pull["isDraft"] = False
        self._event("ReadyForReviewEvent")

    def start_thread(self, login, body, path="a.py", line=1):
        thread = {"path": path, "line": line, "comments": []}
        self.pull.setdefault("threads", []).append(thread)
        self.reply(thread, login, body)
        return thread

    def reply(self, thread, login, body):
        self.review(login, "COMMENTED")
        url = f"{self.repo.pull_url(self.number)}#discussion_r{len(self.pull['reviews'])}"
        said = {"author": {"login": login}, "body": body, "createdAt": self.pull["updatedAt"]}
        thread["comments"].append(said | {"url": url})

    def _end_request(self, name):
        requests = self.pull["reviewRequests"]
        requests[:] = [each for each in requests if not _reviewer(name).items() <= each.items()]

    def _event(self, kind, actor=None, **fields):
        self.repo.edit(self.number)
        actor = {"login": actor} if actor else self.pull["author"]
        event = {"__typename": kind, "createdAt": self.pull["updatedAt"], "actor": actor}
        self.pull["timeline"].append(event | fields)
