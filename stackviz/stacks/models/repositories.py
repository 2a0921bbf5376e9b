"""Repositories, and the other names that lead to them."""

from datetime import datetime

import msgspec
from django.db import models
from django.urls import reverse

from stackviz.snapshot import Incident
from stackviz.stacks import rules_version


class Repository(models.Model):
    name = models.CharField(max_length=200)
    key = models.CharField(max_length=200, unique=True)  # the name in lower case
    github_id = models.BigIntegerField(null=True, unique=True)
    followed = models.BooleanField(default=False)  # synced from GitHub
    demo = models.BooleanField(default=False)
    private = models.BooleanField(default=True)
    private_imports = models.BooleanField(default=False)  # files imported without --public
    default_branch = models.CharField(max_length=255, default="")
    merge_bot = models.BooleanField(null=True)  # what the bots' configuration file says
    merge_rules = models.TextField(default="")  # .github/merge_rules.yaml
    landing_override = models.CharField(max_length=20, default="")  # an administrator's choice
    habits_json = models.TextField(default="{}")  # what its latest lands show
    rulesets_json = models.TextField(default="")  # of the default branch; empty: not known
    protection_json = models.TextField(default="")  # the same, for classic protection
    ci_labels = models.JSONField(default=list)  # the labels that start a workflow
    approver_teams = models.JSONField(default=dict)  # "org/team" to logins, where readable
    incidents_json = models.TextField(default="")  # empty: not known, so Dr. CI's lists are used
    version = models.BigIntegerField(default=0)  # moves whenever any of its stacks changes
    synced_at = models.DateTimeField(null=True)  # the last complete poll, or import
    sync_error = models.TextField(default="")  # one line: the cause and the cure
    sync_progress = models.TextField(default="")  # one line, while a first sync runs
    in_first_sync = models.BooleanField(default=False)  # until its history and logs are read too
    sync_warning = models.TextField(default="")  # one line on what GitHub does not give
    behind_since = models.DateTimeField(null=True)  # the age of the PRs that cannot be read
    rules_version = models.CharField(max_length=16, default=rules_version.current)  # of its answers
    upgrading = models.BooleanField(default=False)  # some of its stacks may be OUTDATED

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return self.url_for("board")

    def url_for(self, route: str, *args: int | str) -> str:
        """The URL of one of its pages: `url_for("pull", 102)`, `url_for("waits")`."""
        return reverse(route, args=[*self.name.split("/"), *args])

    @property
    def data_as_of(self) -> datetime | None:
        return self.synced_at and min(self.synced_at, self.behind_since or self.synced_at)

    @property
    def restricted(self) -> bool:
        return self.private or self.private_imports

    @property
    def refused(self) -> bool:
        """Someone asked to follow it, and GitHub did not know it. No list shows it."""
        return bool(self.sync_error) and not self.followed and not self.synced_at

    @property
    def incidents(self) -> list[Incident] | None:
        if not self.incidents_json:
            return None
        return msgspec.json.decode(self.incidents_json, type=list[Incident])


class RepositoryAlias(models.Model):
    """A name met in a trailer or given up in a rename."""

    repository = models.ForeignKey(Repository, models.CASCADE, related_name="aliases")
    key = models.CharField(max_length=200, db_index=True)
    same = models.BooleanField(null=True)  # whether it leads to this repository; null: not asked

    class Meta:
        constraints = [models.UniqueConstraint(fields=["repository", "key"], name="one_alias")]
