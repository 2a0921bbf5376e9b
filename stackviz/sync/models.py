"""What has been read from GitHub, and what is due. A killed worker loses none of it."""

import uuid

from django.db import models

from stackviz.stacks.models import Repository


class ServerToken(models.Model):
    """The one row about the server's token."""

    login = models.CharField(max_length=100, default="")
    points_left = models.IntegerField(null=True)
    points_reset_at = models.DateTimeField(null=True)
    paused_until = models.DateTimeField(null=True)


class RepositorySync(models.Model):
    repository = models.OneToOneField(
        Repository, models.CASCADE, primary_key=True, related_name="sync"
    )
    stepped_at = models.DateTimeField(null=True)  # repositories take turns
    retry_at = models.DateTimeField(null=True)
    failures = models.IntegerField(default=0)  # in a row

    poll_at = models.DateTimeField(null=True)  # null: at once
    polled_at = models.DateTimeField(null=True)
    asked_at = models.DateTimeField(null=True)  # by a webhook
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

    missing = models.TextField(default="")  # one line on the parts that GitHub refuses
    limits_json = models.TextField(default="{}")  # batch sizes and refusals: see `Limits`


class Priority(models.IntegerChoices):
    NEWS = 0
    OWN = 1  # the token owner's, in a first sync
    SCAN = 2
    NAMED = 3  # closed members of open stacks
    HISTORY = 4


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
    scanned_at = models.DateTimeField(null=True)
    summarized_at = models.DateTimeField(null=True)
    listed_at = models.DateTimeField(null=True)  # null while its checks are only counted
    moved_at = models.DateTimeField(null=True)
    incomplete = models.BooleanField(default=False)  # the last answer had holes
    quiet = models.BooleanField(default=True)  # nothing about it has been news yet

    # When each kind of work is due; null when it is not.
    details_at = models.DateTimeField(null=True)
    summary_at = models.DateTimeField(null=True)
    context_at = models.DateTimeField(null=True)
    evidence_at = models.DateTimeField(null=True)
    priority = models.SmallIntegerField(choices=Priority, default=Priority.HISTORY)
    asked_at = models.DateTimeField(null=True)  # a request during a fetch outlives that fetch

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["repository", "number"], name="one_pull_sync")
        ]
        indexes = [
            models.Index(fields=["repository", "open"]),
            *(
                models.Index(fields=["repository", f"{work}_at"])
                for work in ("details", "summary", "context", "evidence")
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
