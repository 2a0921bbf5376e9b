"""A small model of a repository: record what happens when, then look at it from any moment.

Every time is given in hours before now.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal

from stackviz.snapshot import Comment, CommitSnapshot, Review, ReviewEvent, StateChange
from stackviz.sources.demo import NAME, text
from stackviz.sources.demo.pulls import Mode, Pull, Push, Thread, sha
from stackviz.sources.demo.text import Fail

MERGE_BOT = "pytorchmergebot"


class World:
    def __init__(self, now: datetime) -> None:
        self.now = now
        self.pulls: dict[int, Pull] = {}
        self.commits: list[CommitSnapshot] = []
        self.broken_by: dict[str, Sequence[Fail]] = {}  # by trunk commit
        self.fixed_by: dict[str, Sequence[Fail]] = {}

    def ago(self, hours: float) -> datetime:
        return self.now - timedelta(hours=hours)

    def stack(
        self,
        author: str,
        hours: float,
        *titles: str,
        mode: Mode = "classic",
        on: Pull | None = None,
    ) -> "Chain":
        """Open PRs, bottom first. They exist from their first `submit`, which is due at `hours`."""
        pulls = []
        for title in titles:
            number = 48_000 - int(hours * 6)  # so that later PRs have higher numbers
            while number in self.pulls:
                number += 1
            on = self.pulls[number] = Pull(number, title, author, mode, on)
            on.labels.insert(0, f"module: {on.area}")
            pulls.append(on)
        return Chain(self, pulls)

    def commit(self, hours: float, message: str) -> str:
        oid = sha(hours, message)
        self.commits.append(
            CommitSnapshot(
                oid=oid, message=message, committed_at=self.ago(hours), committer=MERGE_BOT
            )
        )
        return oid


@dataclass
class Chain:
    """PRs that something happens to together, bottom first."""

    world: World
    pulls: list[Pull]

    def part(self, start: int, stop: int | None = None) -> "Chain":
        return Chain(self.world, self.pulls[start:stop])

    def set(self, **fields: object) -> "Chain":
        for pull in self.pulls:
            vars(pull).update(fields)
        return self

    def describe(self, *bodies: str) -> "Chain":
        for pull, body in zip(self.pulls, bodies, strict=True):
            pull.body = body
        return self

    def amend(self) -> "Chain":
        """Change the code, for the next `submit`."""
        for pull in self.pulls:
            pull.revision += 1
        return self

    def submit(
        self, hours: float, *failures: Sequence[Fail], running: int = 0, rebase: bool = False
    ) -> "Chain":
        """Push every PR. `failures` has one list a PR, and the last serves all the PRs above."""
        at = self.world.ago(hours)
        listed = [pull.number for pull in self.pulls]
        bottom = self.pulls[0]
        while lower := bottom.open_parent(at):
            listed.insert(0, lower.number)
            bottom = lower
        based_at = bottom.head(at).based_at if bottom.pushes and not rebase else at
        for index, pull in enumerate(self.pulls):
            failed = failures[min(index, len(failures) - 1)] if failures else []
            head = sha(pull.number, hours)
            pull.pushes.append(Push(at, head, listed, failed, running, pull.revision, based_at))
        return self

    def review(self, hours: float, by: str, state: str = "APPROVED", body: str = "") -> "Chain":
        at = self.world.ago(hours)
        for pull in self.pulls:
            pull.reviews.append(
                Review(author=by, state=state, body=body, submitted_at=at, association="MEMBER")
            )
        return self

    def ask_again(self, hours: float, reviewer: str) -> "Chain":
        at = self.world.ago(hours)
        for pull in self.pulls:
            pull.requests.append(ReviewEvent(kind="requested", at=at, reviewer=reviewer))
        return self

    def discuss(self, line: int, *said: tuple[float, str, str], resolved: bool = False) -> "Chain":
        """A thread on the top PR. Each comment is its hour, its author and its text."""
        ago = self.world.ago
        comments = [Comment(author=by, body=body, created_at=ago(at)) for at, by, body in said]
        self.pulls[-1].threads.append(Thread(line, comments, resolved))
        return self

    def say(self, hours: float, by: str, body: str, on: Pull | None = None) -> Comment:
        """Comment, by default on the top PR."""
        pull = on or self.pulls[-1]
        key = pull.number * 1000 + len(pull.comments) + 2
        comment = Comment(
            author=by,
            body=body,
            id=key,
            created_at=self.world.ago(hours),
            association="MEMBER",
            url=f"{text.pull_url(NAME, pull.number)}#issuecomment-{key}",
        )
        pull.comments.append(comment)
        return comment

    def merge(self, hours: float, ignoring: Sequence[str] = ()) -> "Chain":
        top = self.pulls[-1]
        self.say(hours, top.author, "@pytorchbot merge" + " -i" * bool(ignoring))
        self.say(hours - 0.03, MERGE_BOT, text.merge_started(top.job_links(ignoring)))
        for pull in self.pulls[:-1]:
            notice = f"Starting merge as part of PR stack under #{top.number}"
            self.say(hours - 0.03, MERGE_BOT, notice, pull)
        return self

    def merge_fails(self, hours: float, jobs: Sequence[str]) -> "Chain":
        self.say(hours, MERGE_BOT, text.merge_failed(self.pulls[-1].job_links(jobs)))
        return self

    def land(
        self, hours: float, breaks: Sequence[Fail] = (), fixes: Sequence[Fail] = ()
    ) -> "Chain":
        self.merge(hours + 1.5)
        for index, pull in enumerate(self.pulls):
            under = [lower.number for lower in self.pulls[:index]]
            approver = pull.reviews[-1].author or ""
            message = text.land_message(NAME, pull.number, pull.title, approver, under)
            oid = self.world.commit(hours, message)
            self._change(pull, "closed", hours, MERGE_BOT, oid)
        self.world.broken_by[oid], self.world.fixed_by[oid] = breaks, fixes
        return self

    def revert(
        self,
        hours: float,
        by: str,
        kind: str,
        why: str,
        follow_up: str = "",
        broke: Sequence[Fail] = (),
    ) -> "Chain":
        """Revert the bottom PR, which takes the others with it."""
        bottom = self.pulls[0]
        asked = self.say(hours + 0.1, by, f'@pytorchbot revert -m "{why}" -c {kind}', bottom)
        self.say(hours + 0.05, MERGE_BOT, "@pytorchbot successfully started a revert job.", bottom)
        for pull in reversed(self.pulls):
            landed = pull.changes[-1].commit or ""
            oid = self.world.commit(
                hours,
                text.revert_message(
                    NAME, pull.number, pull.title, landed, by, why, asked.url or ""
                ),
            )
            how = "successfully reverted"
            if pull is not bottom:
                how = f"reverted as part of the stack under #{bottom.number}"
            self.say(hours, MERGE_BOT, f"@{pull.author} your PR has been {how}.", pull)
            self._change(pull, "reopened", hours, MERGE_BOT)
        bottom.broke = self.world.broken_by[landed] = self.world.fixed_by[oid] = broke
        if follow_up:
            self.say(hours - 0.1, by, follow_up, bottom)
        return self

    def close(self, hours: float) -> "Chain":
        for pull in self.pulls:
            self._change(pull, "closed", hours, pull.author)
        return self

    def _change(
        self,
        pull: Pull,
        kind: Literal["closed", "reopened"],
        hours: float,
        by: str,
        commit: str | None = None,
    ) -> None:
        at = self.world.ago(hours)
        pull.changes.append(StateChange(kind=kind, at=at, actor=by, commit=commit))
