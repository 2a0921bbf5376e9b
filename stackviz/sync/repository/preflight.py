"""Following repositories from the command line, where a mistake can be told at once."""

from contextlib import suppress

from stackviz.sources.github.client import Client
from stackviz.sources.github.errors import RateLimited, Unavailable
from stackviz.sources.github.remote import Remote
from stackviz.sources.github.repository import fetch_identity
from stackviz.stacks import repositories
from stackviz.stacks.models import Repository
from stackviz.sync import requests


def check(client: Client, name: str) -> tuple[int | None, str]:
    """The repository's id and present name, or an error that names the cure."""
    return fetch_identity(Remote(client, name))


def resolve(client: Client, name: str) -> str:
    """The name to follow: the one under which it is stored, if it is."""
    github_id, present = check(client, name)
    by_id = Repository.objects.filter(github_id=github_id).first() if github_id else None
    stored = by_id or repositories.find(present) or repositories.find(name)
    return stored.name if stored else name


def follow_checked(texts: list[str]) -> list[Repository]:
    """Follow all of them, or none. While GitHub is merely down, they are taken on trust."""
    names = [repositories.parse_name(text) for text in texts]
    with Client(attempts=2, patience=0) as client:
        for index, name in enumerate(names):
            with suppress(Unavailable, RateLimited):
                names[index] = resolve(client, name)
    return [requests.follow(name) for name in names]
