"""Naming, finding and changing repositories."""

import re
from collections.abc import Iterable
from typing import Any

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from stackviz.errors import UserError
from stackviz.stacks import rules_version
from stackviz.stacks.models import Repository, RepositoryAlias, Stack

_NAME = re.compile(
    r"(?:[a-z+]+://[^/]+/|git@[^:/]+:|[\w-]+(?:\.[\w-]+)+/)?"
    r"(?P<owner>\w[\w-]{0,59})/(?P<repo>[\w.-]{1,100}?)(?:\.git)?(?P<rest>[/?#].*)?",
    re.ASCII | re.IGNORECASE,
)

# A change to one of these can change every open stack's verdict.
_VERDICT_FIELDS = {
    "landing_override",
    "rulesets_json",
    "protection_json",
    "default_branch",
    "merge_bot",
    "merge_rules",
    "approver_teams",
    "incidents_json",
    "ci_labels",
}
# These say how syncing goes. They change no stack, so they do not move the version.
_SYNC_STATUS_FIELDS = {
    "synced_at",
    "behind_since",
    "in_first_sync",
    "sync_progress",
    "sync_error",
    "sync_warning",
}


class OtherRules(UserError):
    """This process kept running while another version of stackviz derived the answers."""


def parse_name(text: str) -> str:
    """Read `owner/name` from itself or from a GitHub address."""
    match = _NAME.fullmatch(text.strip())
    bare_with_extra = match and match.start("owner") == 0 and match["rest"] not in (None, "/")
    if not match or bare_with_extra or not match["repo"].strip("."):
        shown = re.sub(r"//[^/]*@", "//", text[:200])  # a clone address can hold a token
        raise UserError(f"{shown!r} is not a repository. Write owner/name or its GitHub URL.")
    return f"{match['owner']}/{match['repo']}"


def find(name: str) -> Repository | None:
    """Look a repository up by its name or a former one, in any letter case."""
    key = name.lower()
    if found := Repository.objects.filter(key=key).first():
        return found
    return Repository.objects.filter(aliases__key=key, aliases__same=True).first()


def worth_listing(repositories: Iterable[Repository]) -> list[Repository]:
    """The demo never mixes with real data, so it is listed only while there is nothing else."""
    known = [repository for repository in repositories if not repository.refused]
    return [repository for repository in known if not repository.demo] or known


def require(text: str) -> Repository:
    name = parse_name(text)
    if found := find(name):
        return found
    raise UserError(f"{name} is not stored here. Run `stackviz sync {name}` first.")


def ensure(name: str, **defaults: Any) -> Repository:
    """Find or create a repository. Real data never goes into the demo's, nor the reverse."""
    if not (repository := find(name)):
        fields = {"name": name, **defaults}
        repository, _ = Repository.objects.get_or_create(key=name.lower(), defaults=fields)
    if repository.demo != defaults.get("demo", False):
        raise UserError(f"{name} is the demo's name, and cannot hold real data. Use another name.")
    return repository


def own_names(repository: Repository) -> set[str]:
    """The lower-case names that mean this repository."""
    former = RepositoryAlias.objects.filter(repository=repository, same=True)
    return {repository.key, *former.values_list("key", flat=True)}


def lock(repository: Repository) -> Repository:
    """Wait for other writers to this repository, and read it again. Needs a transaction."""
    return Repository.objects.select_for_update(no_key=True).get(pk=repository.pk)


def require_current_rules(locked: Repository) -> None:
    if locked.rules_version != rules_version.current():
        raise OtherRules("Another version of stackviz now uses this database. Restart this one.")


@transaction.atomic
def update(repository: Repository, **fields: Any) -> bool:
    """Store repository-wide facts, and mark the open stacks whose verdicts may change."""
    stored = lock(repository)
    changed = {name for name, value in fields.items() if getattr(stored, name) != value}
    for name, value in fields.items():
        setattr(repository, name, value)
    if not changed:
        return False
    if changed - _SYNC_STATUS_FIELDS:
        fields["version"] = F("version") + 1
    Repository.objects.filter(pk=repository.pk).update(**fields)
    if changed & _VERDICT_FIELDS:
        judge_again(repository)
    return True


def judge_again(repository: Repository) -> None:
    Stack.objects.filter(repository=repository, open=True).update(look_again_at=timezone.now())
