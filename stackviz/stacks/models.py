"""Repositories, their PRs and stacks. JSON columns are text that msgspec reads and writes."""

from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

import msgspec
from django.db import models
from django.db.backends.base.base import BaseDatabaseWrapper
from django.urls import reverse
from django.utils.functional import cached_property

from stackviz.rules import answers
from stackviz.snapshot import Checks, Incident, PullSnapshot
from stackviz.stacks import rules_version

if TYPE_CHECKING:
    from stackviz.rules.facts import Observations

# As a stack's `since`: its data has no dates. It sorts last on every database, as null would not.
UNDATED = datetime(9999, 1, 1, tzinfo=UTC)
# In place of JSON that other rules derived: see `upgrading.py`.
OUTDATED = "outdated"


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
    unblocks = models.IntegerField(
        default=0
    )  # with a `turn:` term, the PRs that their step moves on

    class Meta:
        indexes = [models.Index(fields=["repository", "open", "term", "stack"])]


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


class TrunkCommit(models.Model):
    repository = models.ForeignKey(Repository, models.CASCADE, db_index=False)
    oid = models.CharField(max_length=64)
    committed_at = models.DateTimeField()
    committer = models.CharField(max_length=100, default="")
    subject = models.CharField(max_length=300)  # without "(#N)": some reverts name only this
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


class FailureSighting(models.Model):
    """One cause on one commit. It outlives the push, and GitHub's own record of a re-run."""

    repository = models.ForeignKey(Repository, models.CASCADE, db_index=False)
    key = models.CharField(max_length=40)
    sha = models.CharField(max_length=64)
    pull = models.IntegerField(null=True)  # null on the trunk
    author = models.CharField(max_length=100, default="")  # lower case
    at = models.DateTimeField()
    job = models.TextField()  # the first that had it
    text = models.TextField()
    symptom = models.CharField(max_length=40, default="")
    test = models.TextField(default="")
    infra = models.BooleanField(default=False)
    passed_on_rerun = models.BooleanField(default=False)
    called_flaky = models.BooleanField(default=False)  # by the classifier

    class Meta:
        indexes = [
            models.Index(fields=["repository", "key", "-at"]),
            models.Index(fields=["repository", "sha"]),
        ]


# An upgrade empties these, and they fill again as the stacks are judged.
DERIVED_TABLES: list[type[models.Model]] = [
    StackTerm,
    Landing,
    CauseHit,
    ReviewRequest,
    TrunkEffect,
]


def _derive_outdated(repository: Repository, stack_id: int) -> None:
    from stackviz.stacks import upgrading  # which imports this module

    upgrading.derive(repository, [stack_id])
