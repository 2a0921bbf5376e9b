"""Whose turn it is between a PR's author and each reviewer: Gerrit's attention set, on GitHub.

A request gives the reviewer the turn. Their review or comment gives it to the author, unless it
approves. The author gives it back by replying, asking again or marking the PR ready; a push alone
changes nothing. A dismissed review gives its reviewer the turn. Bots never have it.
"""

from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property

from stackviz.rules.answers import Turn
from stackviz.rules.facts import Observations, PullFacts
from stackviz.rules.history.events import EARLIEST
from stackviz.rules.review import requests
from stackviz.rules.review.approval import VERDICTS
from stackviz.rules.review.remarks import Remark, by_person
from stackviz.rules.review.requests import latest
from stackviz.snapshot import Review, ReviewThread


def _is(login: str | None, other: str | None) -> bool:
    return bool(login and other and login.lower() == other.lower())


@dataclass
class Exchange:
    """What has passed between the author and one reviewer."""

    name: str
    facts: PullFacts
    observed: Observations
    everyone: set[str] = field(default_factory=set)  # all reviewers, in lower case

    @cached_property
    def reviews(self) -> list[Review]:
        own = _is(self.name, self.facts.pull.author)  # an author's reviews are replies
        return [] if own else [r for r in self.facts.pull.reviews or [] if _is(r.author, self.name)]

    @property
    def verdict(self) -> Review | None:
        return next((r for r in reversed(self.reviews) if r.state in VERDICTS), None)

    @property
    def is_requested(self) -> bool:
        return any(_is(name, self.name) for name in self.facts.pull.review_requests or [])

    @property
    def reviewed_at(self) -> datetime | None:
        return latest(*(review.submitted_at for review in self.reviews))

    @cached_property
    def commented_at(self) -> datetime | None:
        if _is(self.name, self.facts.pull.author):
            return None
        return latest(*(said.at for said in self.facts.remarks if _is(said.author, self.name)))

    @property
    def spoke_at(self) -> datetime | None:
        return latest(self.reviewed_at, self.commented_at)

    @property
    def pushed_at(self) -> datetime | None:
        return self.observed.pushes[-1].at if self.observed.pushes else None

    def _pushes_after(self, moment: datetime | None) -> list[datetime]:
        return self._after(moment, *(push.at for push in self.observed.pushes))

    def turn(self) -> Turn | None:
        if self.is_requested:
            return self._while_requested()
        verdict = self.verdict
        if not self.reviews or (verdict and verdict.state == "APPROVED"):
            return None
        if not by_person(self.reviews[-1]):
            objects = verdict and verdict.state == "CHANGES_REQUESTED"
            return Turn(reason="reviewed", since=self.reviewed_at) if objects else None
        turn = self._after_review()
        withdrawn_at = requests.withdrawn_at(self.facts, self.name)
        let_go = withdrawn_at and withdrawn_at > (self.spoke_at or EARLIEST)
        return None if let_go else turn

    def _while_requested(self) -> Turn:
        asked_at = self._asked_at()
        commented_at = self.commented_at
        if not commented_at or (asked_at and asked_at > commented_at):
            return Turn(reason="asked_again" if self.reviews else "asked", since=asked_at)
        # GitHub cannot repeat a request that stands, so here a push answers too.
        answers = [*self._replies_after(commented_at), *self._pushes_after(commented_at)]
        if answers:
            return Turn(reason="answered", since=min(answers))
        return Turn(reason="reviewed", since=commented_at)

    def _asked_at(self) -> datetime | None:
        reviewed_at = self.reviewed_at
        if known := requests.requested_at(self.facts, self.observed, self.name, reviewed_at):
            return known
        if not reviewed_at:
            return self.facts.pull.created_at
        # People ask again once they have done something about the review.
        steps = [*self._pushes_after(reviewed_at)[:1], *self._replies_after(reviewed_at)[:1]]
        return latest(*steps) or latest(self.facts.pull.updated_at, reviewed_at)

    def _after_review(self) -> Turn | None:
        spoke_at, verdict = self.spoke_at, self.verdict
        if verdict and verdict.state == "DISMISSED":
            event = next(iter(requests.events_about(self.facts, "dismissed", self.name)), None)
            dismissed_at = event.at if event else latest(verdict.submitted_at, self.pushed_at)
            if (dismissed_at or EARLIEST) >= (spoke_at or EARLIEST):
                by_themselves = event and _is(event.actor, self.name)
                return None if by_themselves else Turn(reason="dismissed", since=dismissed_at)
        if spoke_at and (replies := self._replies_after(spoke_at)):
            return Turn(reason="answered", since=replies[0])
        if self._threads and all(thread.resolved for thread in self._threads):
            objects = verdict and verdict.state == "CHANGES_REQUESTED"
            if not objects and (pushed := self._pushes_after(spoke_at)):
                return Turn(reason="answered", since=pushed[0])
        return Turn(reason="reviewed", since=spoke_at)

    def _replies_after(self, moment: datetime) -> list[datetime]:
        """When the author spoke to this reviewer since, the oldest first."""
        author = self.facts.pull.author
        times = [
            said.at for said in self.facts.remarks if _is(said.author, author) and self._is_to(said)
        ]
        times.append(requests.ready_at(self.facts, self.observed))
        if not self._is_passed_over():
            reviews = self.facts.pull.reviews or []
            times += [review.submitted_at for review in reviews if _is(review.author, author)]
        return self._after(moment, *times)

    def _is_to(self, remark: Remark) -> bool:
        named = self.everyone.intersection(remark.mentions)
        return not named or self.name.lower() in named

    def _is_passed_over(self) -> bool:
        """A reply in a thread comes as a review, and answers only the people in that thread."""
        open_threads = [thread for thread in self._threads if not thread.resolved]
        last_words = (thread.comments[-1].author for thread in open_threads)
        return bool(open_threads) and not any(_is(a, self.facts.pull.author) for a in last_words)

    @cached_property
    def _threads(self) -> list[ReviewThread]:
        return [
            thread
            for thread in self.facts.pull.threads or []
            if any(_is(comment.author, self.name) for comment in thread.comments)
        ]

    @staticmethod
    def _after(moment: datetime | None, *times: datetime | None) -> list[datetime]:
        return sorted(at for at in times if at and moment and at > moment)
