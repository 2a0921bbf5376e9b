"""Rows that repeat parts of the answers, for searching and counting."""

from typing import Any

import msgspec
from django.db import models
from django.db.backends.base.base import BaseDatabaseWrapper
from django.utils.functional import cached_property

from stackviz.rules import answers
from stackviz.stacks.models.repositories import Repository
from stackviz.stacks.models.stacks import PullRequest, Stack


class BytewiseCharField(models.CharField):  # type: ignore[type-arg]
    """Sorts as SQLite does, so that a prefix is an index range on PostgreSQL too."""

    def db_parameters(self, connection: BaseDatabaseWrapper) -> Any:
        collation = "C" if connection.vendor == "postgresql" else None
        return {**super().db_parameters(connection), "collation": collation}


class StackTerm(models.Model):
    """One thing a stack can be found by: see `terms.py`."""

    stack = models.ForeignKey(Stack, models.CASCADE, related_name="terms")
    repository = models.ForeignKey(Repository, models.CASCADE, db_index=False)
    open = models.BooleanField()
    term = BytewiseCharField(max_length=120)
    unblocks = models.IntegerField(default=0)  # with a `turn:` term: the PRs that the step frees

    class Meta:
        indexes = [models.Index(fields=["repository", "open", "term", "stack"])]


class Landing(models.Model):
    """A dated land or revert, copied from a PR's history for the repository's feed."""

    repository = models.ForeignKey(Repository, models.CASCADE, db_index=False)
    pull = models.ForeignKey(PullRequest, models.CASCADE, related_name="landings")
    kind = models.CharField(max_length=10)  # "landed" or "reverted"
    at = models.DateTimeField()
    author = models.CharField(max_length=100, default="")  # the PR's, in lower case
    revert_class = models.CharField(max_length=40, default="")
    seconds_open = models.BigIntegerField(null=True)  # from opening to a first land
    event_json = models.TextField()

    class Meta:
        indexes = [
            models.Index(fields=["repository", "-at"]),
            models.Index(fields=["repository", "author", "-at"]),
        ]

    @cached_property
    def event(self) -> answers.Event:
        return msgspec.json.decode(self.event_json, type=answers.Event)


class CauseHit(models.Model):
    """A cause on an open stack, for counting it across stacks."""

    repository = models.ForeignKey(Repository, models.CASCADE, db_index=False)
    stack = models.ForeignKey(Stack, models.CASCADE, related_name="cause_hits")
    key = models.CharField(max_length=40)
    text = models.TextField()
    pull = models.IntegerField()  # the lowest PR that has it
    author = models.CharField(max_length=100, default="")  # lower case
    jobs = models.IntegerField()
    blocking = models.BooleanField()
    infra = models.BooleanField()
    generic = models.BooleanField()
    test = models.TextField(default="")  # its short name
    blame = models.CharField(max_length=20, default="unknown")

    class Meta:
        indexes = [models.Index(fields=["repository", "key", "stack"])]


class ReviewRequest(models.Model):
    """A review that someone owes now, for counting them by person."""

    repository = models.ForeignKey(Repository, models.CASCADE, db_index=False)
    stack = models.ForeignKey(Stack, models.CASCADE, related_name="review_requests")
    pull = models.IntegerField()
    reviewer = models.CharField(max_length=200)  # a login or "org/team", in lower case
    since = models.DateTimeField(null=True)
    lines = models.IntegerField(default=0)  # added and deleted

    class Meta:
        indexes = [models.Index(fields=["repository", "reviewer"])]
