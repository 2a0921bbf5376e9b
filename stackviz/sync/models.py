"""What has been read from GitHub, and what is due. A killed worker loses none of it."""

import operator
import uuid
from collections import defaultdict
from collections.abc import Iterable
from functools import reduce

from django.db import models
from django.db.models import Q

from stackviz.stacks.models import Repository


class ServerToken(models.Model):
    """The one row about the server's token."""

    login = models.CharField(max_length=100, default="")
    token_id = models.CharField(max_length=16, default="")  # whose limits these are
    allowances = models.JSONField(default=dict)  # what is left of them
    paused_until = models.DateTimeField(null=True)
    rest_paused_until = models.DateTimeField(null=True)
    busy_until = models.DateTimeField(null=True)  # see `budget.py`
    focus_at = models.DateTimeField(null=True)  # the next look at the stacks in focus
    batch_sizes = models.JSONField(default=dict)  # of queries about several repositories


class RepositorySync(models.Model):
    repository = models.OneToOneField(
        Repository, models.CASCADE, primary_key=True, related_name="sync"
    )
    stepped_at = models.DateTimeField(null=True)  # repositories take turns
    retry_at = models.DateTimeField(null=True)
    failures = models.IntegerField(default=0)  # in a row
    busy = models.BooleanField(default=False)  # the last step found work, so there may be more
    download_retry_at = models.DateTimeField(null=True)

    poll_at = models.DateTimeField(null=True)  # null: at once
    polled_at = models.DateTimeField(null=True)
    signature = models.CharField(
        max_length=40, default=""
    )  # while it is quiet: see `quiet_poll.py`
    # These two are GitHub's timestamps, which need not agree with our clock.
    watermark = models.DateTimeField(null=True)  # the newest change that a poll has seen
    began_at = models.DateTimeField(null=True)  # the first poll's watermark
    trunk_tip = models.CharField(max_length=64, default="")
    reads_merge_states = models.BooleanField(default=False)  # follows the way of landing
    last_issue_change = models.CharField(max_length=40, default="")

    scan_at = models.DateTimeField(null=True)  # null: at once
    scan_began_at = models.DateTimeField(null=True)  # null between scans
    scan_cursor = models.TextField(null=True)
    stale_before = models.DateTimeField(null=True)  # a scan refetches what is older
    loaded = models.BooleanField(default=False)  # every open PR has been read once

    commits_days = models.IntegerField(default=0)  # how far back each backfill has reached
    commits_cursor = models.TextField(null=True)
    closed_days = models.IntegerField(default=0)
    closed_cursor = models.TextField(null=True)

    limits_json = models.TextField(default="{}")  # batch sizes and refusals: see `Limits`


class Priority(models.IntegerChoices):
    NEWS = 0
    OWN = 1  # the token owner's, in a first sync
    SCAN = 2
    NAMED = 3  # closed members of open stacks
    HISTORY = 4


def among(pulls: Iterable[tuple[int, int]]) -> Q:
    """A filter for these pairs of a repository's id and a PR's number."""
    numbers = defaultdict(list)
    for repository, number in pulls:
        numbers[repository].append(number)
    filters = (Q(repository=pk, number__in=each) for pk, each in numbers.items())
    return reduce(operator.or_, filters, Q(pk__in=[]))


class PullSync(models.Model):
    repository = models.ForeignKey(Repository, models.CASCADE, db_index=False)
    number = models.IntegerField()

    # As last seen, to tell when GitHub differs.
    open = models.BooleanField(default=False)
    updated_at = models.DateTimeField(null=True)
    head_sha = models.CharField(max_length=64, default="")
    watched = models.JSONField(default=dict)  # a checksum for each part with a `watch`
    check_counts = models.TextField(default="")  # GitHub's count of checks by state
    running = models.BooleanField(default=False)
    failing = models.BooleanField(default=False)
    names_wanted = models.BooleanField(default=False)  # its stack needs each check's name
    files_sha = models.CharField(max_length=64, default="")  # the head whose files are stored

    fetched_at = models.DateTimeField(null=True)
    current_at = models.DateTimeField(null=True)  # when what is stored last agreed with GitHub
    scanned_at = models.DateTimeField(null=True)  # when the scan that last listed it began
    summarized_at = models.DateTimeField(null=True)
    listed_at = models.DateTimeField(null=True)  # null while its checks are only counted
    moved_at = models.DateTimeField(null=True)
    incomplete = models.BooleanField(default=False)  # the last answer had holes
    retries = models.SmallIntegerField(default=0)  # since then
    quiet = models.BooleanField(default=True)  # nothing about it has been news yet

    # When each kind of work is due; null when it is not.
    details_at = models.DateTimeField(null=True)
    summary_at = models.DateTimeField(null=True)
    context_at = models.DateTimeField(null=True)
    priority = models.SmallIntegerField(choices=Priority, default=Priority.HISTORY)
    requests = models.BigIntegerField(default=0)  # counted, so that one made during a fetch is kept

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["repository", "number"], name="one_pull_sync")
        ]
        indexes = [
            models.Index(fields=["repository", "open"]),
            *(
                models.Index(fields=["repository", f"{work}_at"])
                for work in ("details", "summary", "context")
            ),
        ]


class DueStep(models.Model):
    """When a `PullStep` is due for a PR, or a `PeriodicStep` for the repository."""

    repository = models.ForeignKey(Repository, models.CASCADE, db_index=False)
    step = models.CharField(max_length=40)
    number = models.IntegerField(default=0)  # 0 for the repository
    due_at = models.DateTimeField()
    key = models.UUIDField(default=uuid.uuid4)  # new at each request, so that none is lost

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["repository", "step", "number"], name="one_due_step")
        ]


class Focus(models.Model):
    """A stack that is on a screen, or waited on."""

    stack_id = models.BigIntegerField(primary_key=True)  # no foreign key: a page waits for no lock
    until = models.DateTimeField()


class Lease(models.Model):
    """See `leases.py`."""

    name = models.CharField(max_length=200, primary_key=True)
    key = models.CharField(max_length=32)  # of this holder
    host = models.CharField(max_length=255)
    pid = models.IntegerField()
    renewed_at = models.DateTimeField()
    expires_at = models.DateTimeField()


class Delivery(models.Model):
    """A webhook that has been handled."""

    id = models.CharField(max_length=100, primary_key=True)
    received_at = models.DateTimeField(db_index=True)
