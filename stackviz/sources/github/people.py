"""Who the token belongs to, and who is in a team."""

from stackviz.sources.github import queries
from stackviz.sources.github.answer import dig, next_cursor, nodes
from stackviz.sources.github.client import Client, optional
from stackviz.sources.github.errors import Unavailable, Unreadable


def viewer_login(client: Client) -> str:
    return dig(client.graphql(queries.VIEWER).data, "viewer", "login") or ""


def team_members(client: Client, org: str, slug: str) -> list[str]:
    logins: list[str] = []
    after = None
    while True:
        answer = client.graphql(queries.TEAM, org=org, slug=slug, after=after)
        members = dig(answer.data, "organization", "team", "members")
        if (page := nodes(members)) is None:
            if answer.damaged():
                raise Unavailable(f"GitHub did not list {org}/{slug}. Try again in a few minutes.")
            raise Unreadable(
                f"The team {org}/{slug} is not visible. "
                "Check its name, and use a member's token with the read:org scope."
            )
        logins += [member["login"] for member in page]
        if not (after := next_cursor(members)):
            return sorted(logins)


def own_pulls(client: Client, repository: str) -> tuple[str, list[int]]:
    """The token's owner and their open PRs here, as far as two cheap requests can tell."""
    viewer = None
    with optional():
        viewer = client.graphql(queries.OWN_PULLS).data.get("viewer")
    login = dig(viewer, "login") or viewer_login(client)
    numbers = [
        pull["number"]
        for pull in nodes(dig(viewer, "pullRequests")) or []
        if pull["repository"]["nameWithOwner"].lower() == repository.lower()
    ]
    if not numbers or dig(viewer, "pullRequests", "pageInfo", "hasNextPage"):
        with optional():
            words = f"repo:{repository} is:pr is:open author:{login}"
            found = nodes(client.graphql(queries.SEARCH, words=words).data.get("search"))
            numbers += [pull["number"] for pull in found or [] if pull]
    return login, numbers
