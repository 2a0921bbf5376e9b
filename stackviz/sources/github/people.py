"""Who the token belongs to, and who is in a team."""

from stackviz.sources.github.answer import dig, next_cursor, nodes
from stackviz.sources.github.client import Client, optional
from stackviz.sources.github.errors import Unavailable, Unreadable
from stackviz.sources.github.queries import PAGE
from stackviz.sources.github.reads import Query

VIEWER = Query(name="Viewer", gives="the token's owner", fields="viewer { login }")
TEAM = Query(
    name="Team",
    gives="the members of teams",
    needs="Members",
    variables="$org: String!, $slug: String!, $after: String",
    fields=f"""organization(login: $org) {{ team(slug: $slug) {{
      members(first: 100, after: $after) {{ {PAGE} nodes {{ login }} }} }} }}""",
    example=lambda example: {"org": example.repository.partition("/")[0], "slug": "everyone"},
)
OWN_PULLS = Query(
    name="OwnPulls",
    belongs_to=VIEWER,
    fields="""viewer { login
      pullRequests(first: 100, states: [OPEN], orderBy: {field: UPDATED_AT, direction: DESC}) {
        pageInfo { hasNextPage } nodes { number repository { nameWithOwner } } } }""",
)
SEARCH = Query(
    name="Search",
    belongs_to=VIEWER,
    variables="$words: String!",
    fields="""search(query: $words, type: ISSUE, first: 100) {
      nodes { ... on PullRequest { number } } }""",
    example=lambda example: {"words": f"repo:{example.repository} is:pr is:open author:@me"},
)


def viewer_login(client: Client) -> str:
    return dig(client.graphql(VIEWER).data, "viewer", "login") or ""


def team_members(client: Client, org: str, slug: str) -> list[str]:
    logins: list[str] = []
    after = None
    while True:
        answer = client.graphql(TEAM, org=org, slug=slug, after=after)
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
        viewer = client.graphql(OWN_PULLS).data.get("viewer")
    login = dig(viewer, "login") or viewer_login(client)
    numbers = [
        pull["number"]
        for pull in nodes(dig(viewer, "pullRequests")) or []
        if pull["repository"]["nameWithOwner"].lower() == repository.lower()
    ]
    if not numbers or dig(viewer, "pullRequests", "pageInfo", "hasNextPage"):
        with optional():
            words = f"repo:{repository} is:pr is:open author:{login}"
            found = nodes(client.graphql(SEARCH, words=words).data.get("search"))
            numbers += [pull["number"] for pull in found or [] if pull]
    return login, numbers
