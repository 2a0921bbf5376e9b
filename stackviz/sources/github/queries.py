"""Pieces of GraphQL text that many reads share."""

import json

PAGE = "pageInfo { hasNextPage endCursor }"
REPOSITORY = "repository(owner: $owner, name: $name)"
AUTHOR = "author { __typename login } authorAssociation"


def quoted(text: str | None) -> str:
    """A JSON string is also a GraphQL one."""
    return json.dumps(text, ensure_ascii=False)


def first(after: str | None, size: int = 100) -> str:
    return f"first: {size}" + (f", after: {quoted(after)}" if after else "")


def repository(full_name: str, fields: str) -> str:
    owner, _, name = full_name.partition("/")
    return f"repository(owner: {quoted(owner)}, name: {quoted(name)}) {{ {fields} }}"


def pull(number: int, fields: str) -> str:
    return f"pullRequest(number: {number:d}) {{ {fields} }}"


def aliased(fields: list[str]) -> str:
    return " ".join(f"a{index}: {field}" for index, field in enumerate(fields))
