"""Keeping a repository's name in step with GitHub. Its numeric id outlives renames."""

from django.db import transaction

from stackviz.sources.github.answer import dig
from stackviz.sources.github.client import Client
from stackviz.sources.github.errors import GitHubError, Unreadable
from stackviz.stacks import repositories
from stackviz.stacks.models import Repository, RepositoryAlias


class Duplicate(GitHubError):
    """Two stored repositories turn out to be one."""


def present_name(client: Client, repository: Repository) -> str:
    """For when another repository has taken this one's old name, which ends GitHub's redirect."""
    try:
        return str(dig(client.rest(f"/repositories/{repository.github_id}"), "full_name"))
    except Unreadable:
        raise Unreadable(
            f"{repository.name} now names a different repository, and the one that is stored here "
            f"is gone. Run `stackviz unfollow {repository.name} --delete`, then follow it again."
        ) from None


@transaction.atomic
def adopt(repository: Repository, github_id: int | None, name: str) -> None:
    """Take GitHub's id and spelling. The old name keeps leading here."""
    others = Repository.objects.exclude(pk=repository.pk)
    if github_id and (twin := others.filter(github_id=github_id).first()):
        raise Duplicate(f"{repository.name} is already stored here as {twin.name}. Use that name.")
    if others.filter(key=name.lower()).exists():
        name = repository.name  # an import holds the new one, and GitHub redirects the old
    if repository.key != name.lower():
        RepositoryAlias.objects.update_or_create(
            repository=repository, key=repository.key, defaults={"same": True}
        )
    repositories.update(
        repository, name=name, key=name.lower(), github_id=github_id or repository.github_id
    )
