"""The fake's schema is a part of GitHub's, and every query is valid against both."""

import os
from pathlib import Path

import graphql
import pytest

from stackviz.sources.github import batches, reads, summaries
from stackviz.sources.github.document import Document
from stackviz.sources.github.reads import Batch, Example, Fragment, Query
from tests.fake_github.execution import SCHEMA, parse, price

EXAMPLE = Example("a/b", 'a "quoted\\" } ...Core é😀 branch', "0" * 40, 1, "topic", "1" * 40, 2)
QUERIES = [
    *(Document(query, query.fields).text for query in reads.all_of(Query)),
    *(Document(b, batches.text(b, [b.example(EXAMPLE)])).text for b in reads.all_of(Batch)),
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


def test_a_full_batch_of_summaries_costs_one_point():
    fields = batches.text(summaries.SUMMARY, [summaries.field(1)] * summaries.SUMMARY.largest)
    assert price(parse(Document(summaries.SUMMARY, fields).text), {})[0] == 1


def test_every_fragment_is_in_an_example():
    assert [f.name for f in reads.all_of(Fragment) if f"{f} " not in " ".join(QUERIES)] == []
