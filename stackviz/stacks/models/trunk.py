"""The trunk's commits, what each did to a PR, and their checks."""

import msgspec
from django.db import models

from stackviz.snapshot import Checks
from stackviz.stacks.models.repositories import Repository


class TrunkCommit(models.Model):
    repository = models.ForeignKey(Repository, models.CASCADE, db_index=False)
    oid = models.CharField(max_length=64)
    committed_at = models.DateTimeField()
    committer = models.CharField(max_length=100, default="")
    subject = models.CharField(max_length=300)  # without "(#N)": some reverts name only this
    # The change's id in a review tool: "D123", or else spr's "commit-id:X".
    differential_revision = models.CharField(max_length=20, default="")
    is_revert = models.BooleanField(default=False)
    ci_state = models.CharField(max_length=10, default="unknown")
    message = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["repository", "oid"], name="one_commit")]
        indexes = [
            models.Index(fields=["repository", "committed_at"]),
            models.Index(fields=["repository", "subject"]),
            models.Index(fields=["repository", "differential_revision"]),
        ]


class TrunkEffect(models.Model):
    """A trunk commit put a PR's change on the trunk, or took it off."""

    repository = models.ForeignKey(Repository, models.CASCADE, db_index=False)
    commit = models.ForeignKey(TrunkCommit, models.CASCADE, related_name="effects")
    number = models.IntegerField()
    kind = models.CharField(max_length=10, default="landed")  # or "reverted"
    event_json = models.TextField()

    class Meta:
        indexes = [models.Index(fields=["repository", "number"])]


class TrunkChecks(models.Model):
    """The jobs of one of the trunk's latest commits, or of a commit under a failing stack."""

    repository = models.ForeignKey(Repository, models.CASCADE, db_index=False)
    sha = models.CharField(max_length=64)
    committed_at = models.DateTimeField(null=True)
    depth = models.SmallIntegerField(null=True)  # 0 at the tip; null unless it is among the latest
    running = models.BooleanField(default=False)
    counts = models.TextField(default="")  # of its checks, as last seen
    listed_counts = models.TextField(default="")  # as they were when its jobs were listed
    read_at = models.DateTimeField()
    run_json = models.TextField(default="")  # the little that the rules read of it
    checks_json = models.TextField(default="")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["repository", "sha"], name="one_trunk_run")]
        indexes = [models.Index(fields=["repository", "depth"])]

    @property
    def checks(self) -> Checks | None:
        return msgspec.json.decode(self.checks_json, type=Checks) if self.checks_json else None
