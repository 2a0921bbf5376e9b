"""Repositories, their PRs and stacks. JSON columns are text that msgspec reads and writes."""

from django.db import models

from stackviz.stacks.models.failures import FailureSighting
from stackviz.stacks.models.indexes import (
    BytewiseCharField,
    CauseHit,
    Landing,
    ReviewRequest,
    StackTerm,
)
from stackviz.stacks.models.repositories import Repository, RepositoryAlias
from stackviz.stacks.models.stacks import (
    OUTDATED,
    UNDATED,
    Mention,
    PullRequest,
    Stack,
    StackRedirect,
)
from stackviz.stacks.models.trunk import TrunkChecks, TrunkCommit, TrunkEffect

__all__ = [
    "DERIVED_TABLES",
    "OUTDATED",
    "UNDATED",
    "BytewiseCharField",
    "CauseHit",
    "FailureSighting",
    "Landing",
    "Mention",
    "PullRequest",
    "Repository",
    "RepositoryAlias",
    "ReviewRequest",
    "Stack",
    "StackRedirect",
    "StackTerm",
    "TrunkChecks",
    "TrunkCommit",
    "TrunkEffect",
]


# An upgrade empties these, and they fill again as the stacks are judged.
DERIVED_TABLES: list[type[models.Model]] = [
    StackTerm,
    Landing,
    CauseHit,
    ReviewRequest,
    TrunkEffect,
]
