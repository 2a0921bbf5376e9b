"""Seeded random weeks of an invented team's work on the fake GitHub, and what truly happened."""

import random
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from itertools import count

from tests.fake_github.repository import check
from tests.fake_github.reviewing import Reviewing
from tests.fake_github.snapshots import stamp

AUTHORS = ["ann", "Bob", "cleo", "dev"]
REVIEWERS = ["rita", "sam", "tom"]
BOT = "pytorchmergebot"
MANDATORY = ["EasyCLA", "Lint / ruff", "pull / test"]


@dataclass
class Command:
    """One land or revert."""

    kind: str
    at: datetime
    author: str  # of the PRs, in lower case
    pulls: list[int]
    by: str | None = None
    revert_class: str = ""
    opened_at: datetime | None = None  # for a first land


@dataclass
class Wait:
    on: str
    since: datetime
    author: str
    pulls: list[int]
    reviewer: str | None = None
    blocked: bool = False


@dataclass
class Story:
    commands: list[Command] = field(default_factory=list)
    waits: dict[int, Wait] = field(default_factory=dict)  # by a stack's bottom PR


class Weeks:
    """Each stack is a generator that yields the pause before its next step."""

    def __init__(self, repo, seed, start, days, stacks, by_bot):
        self.repo, self.rng, self.story = repo, random.Random(seed), Story()
        self.numbers, self.now = count(1), start
        life = self._bot_stack if by_bot else self._button_pull
        self.due = [
            (start + timedelta(minutes=self.rng.randrange(days * 1440)), n, life())
            for n in range(stacks)
        ]

    def run_until(self, end):
        while self.due and min(self.due)[0] < end:
            self.due.sort()
            at, n, steps = self.due.pop(0)
            self.repo.clock = self.now = at
            if (pause := next(steps, None)) is not None:
                self.due.append((at + pause, n, steps))
        self.repo.clock = end

    def _pause(self):
        return timedelta(minutes=self.rng.randint(20, 2500))

    def _wait(self, on, author, pulls, **more):
        self.story.waits[pulls[0]] = Wait(on, self.now, author.lower(), pulls, **more)

    def _record(self, kind, author, pulls, **more):
        self.story.commands.append(Command(kind, self.now, author.lower(), pulls, **more))

    def _stall(self, chance=0.12):
        """Some stacks stay where they are for good."""
        return None if self.rng.random() < chance else self._pause()

    def _green(self):
        return [check(name, completedAt=stamp(self.now)) for name in MANDATORY]

    def _until_approved(self, author, pulls):
        reviewer, each = self.rng.choice(REVIEWERS), [Reviewing(self.repo, n) for n in pulls]
        if was_draft := self.rng.random() < 0.3:
            for pull in each:
                self.repo.edit(pull.number, isDraft=True)
                pull.ask(reviewer)
            yield self._pause() * 3
        for pull in each:
            pull.mark_ready() if was_draft else pull.ask(reviewer)
        self._wait("review", author, pulls, reviewer=reviewer)
        yield self._stall()
        if self.rng.random() < 0.3:
            for pull in each:
                pull.review(reviewer, "CHANGES_REQUESTED")
            self._wait("author", author, pulls, blocked=True)
            yield self._stall(0.3)
            for pull in each:
                self.repo.push(pull.number, self._green())
                pull.ask(reviewer)
            self._wait("review", author, pulls, reviewer=reviewer)
            yield self._stall(0.3)
        for pull in each:
            pull.review(reviewer)
        self._wait("merge", author, pulls)
        yield self._stall()
        if self.rng.random() < 0.3:  # a late job fails, long after the commit was made
            failed = check("pull / test", "FAILURE", completedAt=stamp(self.now))
            self.repo.annotations[failed["databaseId"]] = [f"KeyError: 'case_{'x' * pulls[0]}'"]
            self.repo.set_checks(pulls[0], [*self._green()[:-1], failed])
            self._wait("author", author, pulls, blocked=True)
            yield self._stall(0.4)
            self.repo.push(pulls[0], self._green())
            self._wait("merge", author, pulls)
            yield self._pause()

    def _bot_stack(self):
        author, opened_at = self.rng.choice(AUTHORS), self.now
        pulls = [next(self.numbers) for _ in range(self.rng.randint(1, 3))]
        self.repo.open_stack(pulls, author, self._green)
        for number in pulls:
            self.repo.edit(number, labels=[{"name": "topic: not user facing"}])
        yield from self._until_approved(author, pulls)
        oids = self._merge(author, pulls, opened_at)
        if self.rng.random() < 0.6:
            return
        yield self._pause()
        if len(pulls) > 1 and self.rng.random() < 0.6:  # two people, five minutes apart
            self._revert(author, pulls[-1:], oids, "sam")
            self._wait("revert", author, pulls, blocked=True)
            yield timedelta(minutes=5)
            self._revert(author, pulls[:-1], oids, "tom")
        else:
            self._revert(author, pulls, oids, "sam")
        self._wait("revert", author, pulls, blocked=True)
        yield self._stall(0.5)
        for number in pulls:
            self.repo.push(number, self._green())
        self._merge(author, pulls, None)

    def _merge(self, author, pulls, opened_at):
        top = pulls[-1]
        self.repo.comment(top, author, "@pytorchbot merge")
        self.repo.comment(top, BOT, "### Merge started\nYour change will be merged once all pass.")
        for number in pulls[:-1]:
            self.repo.comment(number, BOT, f"Starting merge as part of PR stack under #{top}")
        self._record("landed", author, pulls, by=author, opened_at=opened_at)
        self.story.waits.pop(pulls[0])
        return {number: self.repo.land(number) for number in pulls}

    def _revert(self, author, pulls, oids, by):
        bottom, kind = pulls[0], self.rng.choice(["nosignal", "weird", "ghfirst"])
        self.repo.comment(bottom, by, f'@pytorchbot revert -m "it broke the build" -c {kind}')
        for number in reversed(pulls):
            self.repo.revert(number, oids[number], by)
            how = f"reverted as part of the stack under #{bottom}"
            how = "successfully reverted" if number == bottom else how
            self.repo.comment(number, BOT, f"@{author} your PR has been {how}.")
        self._record("reverted", author, pulls, by=by, revert_class=kind)

    def _button_pull(self):
        author, opened_at, number = self.rng.choice(AUTHORS), self.now, next(self.numbers)
        self.repo.open(number, author={"login": author}, statusCheckRollup=self._green())
        yield from self._until_approved(author, [number])
        self.story.waits.pop(number)
        self._press_merge(number)
        self._record("landed", author, [number], opened_at=opened_at)
        if self.rng.random() < 0.6:
            return
        yield self._pause()
        reverter = self._press_revert(number, "sam")
        self._record("reverted", author, [number], by="sam")
        yield self._stall(0.5)
        again = self._press_revert(reverter, author)
        self._record("landed", author, [again], opened_at=self.now)

    def _press_revert(self, target, by):
        number, title = next(self.numbers), f'Revert "{self.repo.pulls[target]["title"]}"'
        body = f"Reverts {self.repo.name}#{target}"
        self.repo.open(number, title=title, body=body, author={"login": by})
        self.repo.review(number, "rita")
        self._press_merge(number)
        return number

    def _press_merge(self, number):
        pull = self.repo.pulls[number]
        oid = self.repo.commit(f"{pull['title']} (#{number})\n\n{pull['body']}")
        self.repo.commits[oid]["committer"] = "web-flow"
        self.repo.close(number)
        merged = {"mergedBy": pull["author"], "mergeCommit": {"oid": oid}}
        self.repo.edit(number, state="MERGED", mergedAt=pull["closedAt"], **merged)
