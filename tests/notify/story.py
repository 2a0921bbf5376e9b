"""A stack that a test moves along, through the real store and rules."""

from datetime import timedelta

import msgspec
from django.utils import timezone

from stackviz.accounts.models import Person
from stackviz.notify import channels, news
from stackviz.notify.models import Message
from stackviz.snapshot import Comment, CommitSnapshot, Review, ReviewEvent, StateChange
from stackviz.sources.demo import text
from stackviz.stacks import rebuild, repositories, store, trunk
from tests import factories
from tests.factories import REPO, checks, sha

JOB = "pull / linux / test"
CONV = "test/test_conv.py::test_conv - AssertionError"
POOL = "test/test_pool.py::test_pool - AssertionError"


def failing(excerpt=CONV, job=JOB):
    return checks(failed={job: excerpt})


def running():
    return checks(running=[JOB])


class Story:
    """Its PRs start unapproved and passing. The local inbox hears of every stack."""

    def __init__(self, clock):
        self.clock = clock
        self.repository = repositories.ensure(REPO, followed=True, private=False, github_id=7)
        self.inbox = channels.inbox_of(Person.local())
        channels.subscribe(self.inbox)
        self.pulls = {}
        self._seen = {}

    def open(self, *numbers, quiet=True, authors=None, **fields):
        made = factories.stack(*numbers, **{"reviews": [], **fields})
        self.pulls |= {pull.number: pull for pull in made}
        for number, author in (authors or {}).items():
            self.pulls[number].author = author
        self.change(*numbers, quiet=quiet)

    def change(self, *numbers, quiet=False, **fields):
        self.clock.shift(1)
        now = timezone.now()
        for number in numbers:
            self.pulls[number] = msgspec.structs.replace(
                self.pulls[number], updated_at=now, observed_at=now, **fields
            )
        store.save_pulls(self.repository, [self.pulls[number] for number in numbers], quiet=quiet)
        repositories.update(self.repository, synced_at=now)

    def relist(self, *numbers):
        self.clock.shift(1)
        for number in numbers:
            self.pulls[number].body = factories.stack_list(numbers, number)
        self.change(*numbers)

    def push(self, *numbers, revision, **fields):
        for number in numbers:
            self.pulls[number].head_sha = sha(number, revision)
        self.change(*numbers, **{"checks": running(), "pushed_at": timezone.now(), **fields})

    def approve(self, *numbers):
        self.change(*numbers, reviews=[factories.review()])

    def request_review(self, number, reviewer):
        pull = self.pulls[number]
        event = ReviewEvent(kind="requested", at=self._a_moment_later(), reviewer=reviewer)
        self.change(
            number,
            review_requests=[*(pull.review_requests or []), reviewer],
            review_events=[*(pull.review_events or []), event],
        )

    def review(self, number, reviewer, state):
        """As on GitHub, a review ends the request for it."""
        pull = self.pulls[number]
        review = Review(author=reviewer, state=state, submitted_at=self._a_moment_later())
        requests = [name for name in pull.review_requests or [] if name != reviewer]
        self.change(number, reviews=[*pull.reviews, review], review_requests=requests)

    def _a_moment_later(self):
        self.clock.shift(1)
        return timezone.now()

    def say(self, number, author, body, **fields):
        comment = Comment(author=author, body=body, created_at=self._a_moment_later())
        self.change(number, comments=[*self.pulls[number].comments, comment], **fields)

    def land(self, number, ago=timedelta()):
        at = timezone.now() - ago
        message = text.land_message(REPO, number, f"Change {number}", "rev", [])
        self.commit(sha(number, 500), message, at)
        closed = StateChange(kind="closed", at=at, commit=sha(number, 500))
        self.change(number, state="CLOSED", closed_at=at, state_changes=[closed])

    def revert(self, number, ago=timedelta(), reopen=True):
        self.clock.shift(60)
        at = timezone.now() - ago
        url = f"{text.pull_url(REPO, number)}#issuecomment-1"
        message = text.revert_message(
            REPO, number, f"Change {number}", sha(number, 500), "sam", "broke macOS", url
        )
        self.commit(sha(number, 600), message, at)
        if reopen:
            changes = [*self.pulls[number].state_changes, StateChange(kind="reopened", at=at)]
            self.change(number, state="OPEN", state_changes=changes)

    def commit(self, oid, message, at):
        trunk.save_commits(
            self.repository, [CommitSnapshot(oid=oid, message=message, committed_at=at)]
        )

    def incidents(self, *incidents):
        encoded = msgspec.json.encode(incidents).decode()
        repositories.update(self.repository, incidents_json=encoded)
        rebuild.rebuild_due()

    def stack(self, number):
        return self.repository.pulls.get(number=number).stack

    def notices(self, channel=None, after=120):
        """What has been addressed to a channel since the last call, once `after` seconds pass."""
        channel = channel or self.inbox
        self.clock.shift(after)
        news.settle(timezone.now())
        new = Message.objects.filter(channel=channel, pk__gt=self._seen.get(channel.pk, 0))
        messages = list(new.order_by("pk"))
        if messages:
            self._seen[channel.pk] = messages[-1].pk
        return [message.notice for message in messages]

    def events(self, channel=None, after=120):
        return [notice.event for notice in self.notices(channel, after)]
