"""The fake's schema is a part of GitHub's, and every query is valid against both."""

import os
from pathlib import Path

import graphql
import pytest

from stackviz.sources.github import queries, summaries
from tests.fake_github.execution import SCHEMA, parse, price

BATCHED = [
    (queries.DETAILS, queries.pull(1, "...Details")),
    (queries.SUMMARY, summaries.field(1)),
    *((queries.MORE, queries.pull(1, queries.pull_list(name, "c"))) for name in queries.LISTS),
    (queries.FILES, queries.pull_files(1, "c")),
    (queries.RUNS, queries.pull_runs(1, "c")),
    (queries.RUNS, queries.commit_runs("0" * 40, None)),
    (queries.ANCESTRY, queries.pull(1, "baseRefOid")),
    (queries.ANCESTRY, queries.comparison("main", 'a "quoted\\" } é😀 branch')),
    (queries.DEEP_ANCESTRY, queries.comparison("main", "gh/ann/1/orig", 100, "c")),
]
POLL = queries.poll([summaries.field(1)] * queries.SUMMARY.largest)
QUERIES = [
    *(text for text in vars(queries).values() if isinstance(text, str) and text[:6] == "query "),
    *(queries.batched(batch, [field]) for batch, field in BATCHED),
    queries.poll([]),
    POLL,
]


@pytest.fixture(scope="module")
def published():
    path = Path(
        os.environ.get("STACKVIZ_NODE_MODULES", ""), "@octokit/graphql-schema/schema.graphql"
    )
    if not path.exists():
        pytest.skip("STACKVIZ_NODE_MODULES does not hold @octokit/graphql-schema")
    return graphql.build_schema(path.read_text(), assume_valid=True)


def test_against_the_published_schema(published):
    assert [error for q in QUERIES for error in graphql.validate(published, parse(q))] == []
    # Going from the part to the whole would break no client.
    assert graphql.find_breaking_changes(SCHEMA, published) == []
    for name, ours in SCHEMA.type_map.items():
        for field_name, field in getattr(ours, "fields", {}).items():
            if not name.startswith("__"):
                assert str(field.type) == str(published.type_map[name].fields[field_name].type)


def test_points_follow_githubs_formula():
    nested = """query { viewer { pullRequests(first: 50) { nodes {
        labels(first: 100) { nodes { name } }
        repository { issues(first: 40) { nodes { labels(first: 100) { nodes { name } } } } }
    } } } }"""
    assert price(parse(nested), {}) == (21, 207_050)
    assert price(parse(POLL), {})[0] == 1
