"""What holds for every report."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from stackviz.stacks import repositories
from tests.factories import checks, pull
from tests.web.board.pages import ROOT, save, stack_id
from tests.web.html import texts

REPORTS = ["activity", "failures", "waits", "map", "standup"]
OF_A_STACK = ["graph", "timeline", "graph.svg", "graph.dot", "status.md"]


@pytest.mark.parametrize("page", REPORTS)
@pytest.mark.parametrize("query", ["", "?page=99999&scope=team:none", "?page=-1&show=%00"])
def test_an_empty_repository_says_so(client, repository, page, query):
    assert texts(client.get(ROOT + page + query), ".empty h2")[0].startswith("No ")


@pytest.mark.parametrize("page", REPORTS)
def test_queries_do_not_grow_with_the_data(client, repository, page):
    def queries(numbers):
        broken = [pull(n, checks=checks({"test": f"KeyError: '{'k' * n}'"})) for n in numbers]
        merged = {"state": "MERGED", "base_ref": "main", "head_ref": "topic", "body": ""}
        landed = [pull(100 + n, merged_at=broken[0].updated_at, **merged) for n in numbers]
        save(repository, broken + landed)
        with CaptureQueriesContext(connection) as captured:
            assert len(texts(client.get(ROOT + page), "[data-row]")) >= len(numbers)
        return len(captured)

    assert queries([1]) >= queries(range(2, 10))


@pytest.mark.parametrize("page", OF_A_STACK)
def test_a_stack_cannot_be_read_through_another_repository(client, busy, page):
    assert client.get(f"{ROOT}stack/{stack_id(1)}/{page}").status_code == 200
    repositories.update(busy, private=True)
    repositories.ensure("other/public", private=False)

    assert client.get(f"{ROOT}stack/{stack_id(1)}/{page}").status_code == 404
    assert client.get(f"/other/public/stack/{stack_id(1)}/{page}").status_code == 404
