"""Every GraphQL document that is sent.

Those with a `...Each` spread ask about many PRs at once: `for_pulls` writes it out, one alias a PR.
A query costs one point for each 100 connections that it opens, whatever their length.
"""

from collections.abc import Mapping

_PAGE = "pageInfo { hasNextPage endCursor }"
_REPOSITORY = "repository(owner: $owner, name: $name)"
_NAMED = "$owner: String!, $name: String!"

VIEWER = "query Viewer { viewer { login } }"

TEAM = f"""query Team($org: String!, $slug: String!, $after: String) {{
  organization(login: $org) {{ team(slug: $slug) {{
    members(first: 100, after: $after) {{ {_PAGE} nodes {{ login }} }} }} }} }}"""
