"""Invented weeks whose true story is known: everyone who must act is told, and nobody else."""

import random
from datetime import timedelta

import pytest
from django.utils import timezone

from stackviz.notify import channels, news
from stackviz.notify.models import Message
from tests.accounts.people import hosted, member
from tests.factories import checks

AUTHORS = ["ann", "bob", "cy"]
REVIEWERS = ["rev", "sam"]
JOBS = ["pull / linux / test", "pull / macos / test"]


class Week:
    """One stack with several authors. `faults` maps a job to the PR that breaks it, and how."""

    def __init__(self, story, seed):
        self.story, self.random = story, random.Random(seed)
        self.inboxes = {login: channels.inbox_of(member(login)) for login in AUTHORS + REVIEWERS}
        self.numbers = list(range(1, self.random.randint(3, 5) + 1))
        self.authors = {number: self.random.choice(AUTHORS) for number in self.numbers}
        self.faults, self.revision = {}, 0
        self.heard = {login: [] for login in self.inboxes}  # since the last step began
        self.asked_to_fix = set()
        self.unreviewed = [(number, reviewer) for number in self.numbers for reviewer in REVIEWERS]
        self.random.shuffle(self.unreviewed)
        story.open(*self.numbers, authors=self.authors)

    def wait(self, minutes):
        """Let time pass with the worker running, and check every message that it makes."""
        for _ in range(2):
            self.story.clock.shift(minutes * 30)
            news.settle(timezone.now())
        unread = Message.objects.filter(state="unread", reader__login__in=self.heard)
        for message in unread.select_related("reader").order_by("pk"):
            self.heard[message.reader.login].append(message.notice)
            for action in message.notice.actions:
                if action.kind == "fix":
                    self.check_fix(message.reader.login, action, message.notice)
        unread.update(state="read")

    def check_fix(self, reader, action, notice):
        culprits = {number for number, _ in self.faults.values()}
        assert action.actor in {self.authors[number] for number in culprits}, notice
        said_open = any("origin is still open" in line for line in notice.details)
        assert action.pull in culprits or said_open, notice
        if reader == action.actor:
            self.asked_to_fix |= {
                error for number, error in self.faults.values() if number == action.pull
            }

    def step(self, step):
        self.heard = {login: [] for login in self.inboxes}
        step()
        self.wait(self.random.randint(180, 900))

    def told(self, login, kind, number):
        wanted = (kind, number, login)
        return sum(
            (a.kind, a.pull, a.actor) == wanted for n in self.heard[login] for a in n.actions
        )

    def submit(self):
        """A push that fixes some faults and adds others, whose jobs finish in any order."""
        self.revision += 1
        before = self.faults
        self.faults = {job: fault for job, fault in before.items() if self.random.random() < 0.4}
        for index, job in enumerate(JOBS):
            if job not in self.faults and self.random.random() < 0.5:
                error = f"test/test_ops.py::test_{index}_{self.revision} - AssertionError"
                self.faults[job] = (self.random.choice(self.numbers), error)
        self.run_ci()
        self.wait(35)
        self.wait(5)
        for _, error in self.faults.values():
            assert error in self.asked_to_fix
        if self.faults == before:
            assert not any("blocked" in n.events for heard in self.heard.values() for n in heard)

    def run_ci(self):
        running = {number: set(JOBS) for number in self.numbers}
        self.story.push(*self.numbers, revision=self.revision, checks=checks(running=JOBS))
        runs = [(number, job) for number in self.numbers for job in JOBS]
        for number, job in self.random.sample(runs, len(runs)):
            self.wait(self.random.choice([0, 0, 1, 5, 5, 40]))
            running[number].remove(job)
            if self.random.random() < 0.3:  # the job's log is read a little later
                self.report(number, running[number], unread=job)
                self.wait(self.random.choice([0, 1, 3]))
            self.report(number, running[number])

    def report(self, number, running, unread=None):
        failed = {
            job: None if job == unread else error
            for job, (culprit, error) in self.faults.items()
            if number >= culprit and job not in running
        }
        self.story.change(number, checks=checks(failed, JOBS, sorted(running), timezone.now()))

    def review_round(self):
        """A request, then perhaps a review and the author's answer to it, then an approval."""
        if not self.unreviewed:
            return
        number, reviewer = self.unreviewed.pop()
        author, other = self.authors[number], next(r for r in REVIEWERS if r != reviewer)
        self.story.request_review(number, reviewer)
        self.wait(10)
        assert self.told(reviewer, "review", number) == 1
        if verdict := self.random.choice(["COMMENTED", "CHANGES_REQUESTED", None]):
            self.story.review(number, reviewer, verdict)
            self.wait(10)
            assert self.told(author, "respond", number) == 1
            if self.random.random() < 0.5:
                self.story.say(number, author, "Good point. I changed it.")
            else:
                self.story.request_review(number, reviewer)
            self.wait(10)
            assert self.told(reviewer, "review", number) == 2
        self.story.review(number, reviewer, "APPROVED")
        self.wait(10)
        assert self.heard[other] == []


@pytest.mark.parametrize("seed", [0, 1, 6, 12])
def test_a_random_week(story, seed):
    with hosted():
        week, start = Week(story, seed), timezone.now()
        while timezone.now() - start < timedelta(days=5):
            week.step(week.random.choice([week.submit, week.review_round]))
    assert Message.objects.filter(reader__login__in=AUTHORS).exists()
