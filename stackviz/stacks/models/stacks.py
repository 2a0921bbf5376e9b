"""Stacks and their PRs, each with its stored answer."""

from datetime import UTC, datetime
from typing import TYPE_CHECKING

import msgspec
from django.db import models
from django.utils.functional import cached_property

from stackviz.rules import answers
from stackviz.snapshot import PullSnapshot
from stackviz.stacks.models.repositories import Repository

if TYPE_CHECKING:
    from stackviz.rules.facts import Observations

# As a stack's `since`: its data has no dates. It sorts last on every database, as null would not.
UNDATED = datetime(9999, 1, 1, tzinfo=UTC)
# In place of JSON that other rules derived: see `upgrading.py`.
OUTDATED = "outdated"


class Stack(models.Model):
    repository = models.ForeignKey(Repository, models.CASCADE, related_name="stacks")
    name = models.CharField(max_length=100, default="")  # given by a person, to replace its title
    open = models.BooleanField(default=False)
    verdict = models.CharField(max_length=10)
    size = models.IntegerField(default=0)  # open members
    activity_at = models.DateTimeField()
    waits_on = models.CharField(max_length=10, default="")
    since = models.DateTimeField()  # the answer's, or UNDATED
    look_again_at = models.DateTimeField(null=True)
    synced_at = models.DateTimeField(null=True)  # of its open PRs, where syncing has read any
    base_sha = models.CharField(max_length=64, default="")  # the trunk commit under it
    version = models.BigIntegerField(default=0)  # the repository's version at its last change
    answer_json = models.TextField(default="")

    class Meta:
        indexes = [
            models.Index(fields=["repository", "verdict", "-activity_at"]),
            models.Index(fields=["repository", "verdict", "since"]),
            models.Index(fields=["repository", "open", "-activity_at"]),
            models.Index(fields=["repository", "-activity_at"]),
            models.Index(
                fields=["look_again_at"],
                condition=models.Q(look_again_at__isnull=False),
                name="stack_due",
            ),
        ]

    def get_absolute_url(self) -> str:
        return self.repository.url_for("stack", self.pk)

    @property
    def data_as_of(self) -> datetime | None:
        return self.synced_at or self.repository.synced_at

    @classmethod
    def by_any_id(cls, stack_id: int, repositories: list[Repository]) -> "Stack | None":
        """A stack of these repositories, by its id or by that of a stack that joined it."""
        successor = StackRedirect.objects.filter(id=stack_id).values("stack")
        stacks = cls.objects.all()
        found = stacks.filter(id=stack_id).first() or stacks.filter(id__in=successor).first()
        for repository in repositories:
            if found and found.repository_id == repository.pk:
                found.repository = repository
                return found
        return None

    @cached_property
    def answer(self) -> answers.StackAnswer:
        if self.answer_json == OUTDATED:
            _derive_outdated(self.repository, self.pk)
            derived = Stack.by_any_id(self.pk, [self.repository])
            self.answer_json = derived.answer_json if derived else ""
        return msgspec.json.decode(self.answer_json, type=answers.StackAnswer)


class StackRedirect(models.Model):
    """The id of a stack that joined another."""

    id = models.BigIntegerField(primary_key=True)
    stack = models.ForeignKey(Stack, models.CASCADE, related_name="redirects")


class PullRequest(models.Model):
    repository = models.ForeignKey(Repository, models.CASCADE, related_name="pulls", db_index=False)
    number = models.IntegerField()
    # Null only for a number that GitHub says is no PR.
    stack = models.ForeignKey(Stack, models.SET_NULL, null=True, related_name="pulls")
    position = models.IntegerField(default=0)  # in the stack, from the bottom
    archived = models.BooleanField(default=False)  # moved out of a long-lived stack once old
    title = models.TextField(default="")
    author = models.CharField(max_length=100, default="")  # in lower case
    parent = models.IntegerField(null=True)
    state = models.CharField(max_length=10, default="unknown")
    head_ref = models.CharField(max_length=255, default="")  # empty for a fork's PR
    base_ref = models.CharField(max_length=255, default="")
    head_sha = models.CharField(max_length=64, default="")
    landed_as = models.CharField(max_length=64, default="")  # the commit in its closing comment
    ci_detail_until = models.DateTimeField(null=True)  # when it closed, until its checks are pruned
    observations_json = models.TextField(default="")  # what GitHub forgets, so never derived
    answer_json = models.TextField(default="")
    facts_json = models.TextField(default="")  # parsed from the snapshot
    snapshot_json = models.TextField(default="")  # empty for a PR that was only named

    class Meta:
        constraints = [models.UniqueConstraint(fields=["repository", "number"], name="one_pull")]
        indexes = [
            models.Index(fields=["repository", "state"]),
            models.Index(fields=["repository", "head_ref"]),
            models.Index(fields=["repository", "base_ref"]),
            models.Index(fields=["repository", "head_sha"]),
            models.Index(fields=["repository", "landed_as"]),
            models.Index(
                fields=["repository", "ci_detail_until"],
                condition=models.Q(ci_detail_until__isnull=False),
                name="pull_to_prune",
            ),
        ]

    def get_absolute_url(self) -> str:
        return self.repository.url_for("pull", self.number)

    @cached_property
    def answer(self) -> answers.PullAnswer:
        if self.answer_json == OUTDATED and self.stack_id:
            _derive_outdated(self.repository, self.stack_id)
            self.refresh_from_db(fields=["stack", "answer_json"])
        return msgspec.json.decode(self.answer_json, type=answers.PullAnswer)

    @cached_property
    def observations(self) -> "Observations":
        from stackviz.rules.facts import Observations  # every parser comes with it, slowly

        return msgspec.json.decode(self.observations_json or "{}", type=Observations)

    @cached_property
    def snapshot(self) -> PullSnapshot | None:
        if not self.snapshot_json:
            return None
        return msgspec.json.decode(self.snapshot_json, type=PullSnapshot)


class Mention(models.Model):
    """PR `source` names PR `target`, so a change to either can change the other's answer."""

    repository = models.ForeignKey(Repository, models.CASCADE, db_index=False)
    source = models.IntegerField()
    target = models.IntegerField()
    only_listed = models.BooleanField(default=False)  # as part of its stack, and not as reverted

    class Meta:
        indexes = [
            models.Index(fields=["repository", "source", "target"]),
            models.Index(fields=["repository", "target", "source"]),
        ]


def _derive_outdated(repository: Repository, stack_id: int) -> None:
    from stackviz.stacks import upgrading  # which imports this module

    upgrading.derive(repository, [stack_id])
