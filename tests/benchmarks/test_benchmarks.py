"""Keeps the benchmarks in working order. Nothing here is timed."""

from datetime import UTC, datetime

import pytest
from django.core.signals import request_finished, request_started
from django.db import close_old_connections, connection

from stackviz.stacks.models import Landing, PullRequest, Stack
from tests.benchmarks import cases, floor, generate, multiply

SMALL = generate.SIZES["small"]


def test_a_seed_gives_one_repository_of_the_stated_shape():
    now = datetime(2026, 1, 1, tzinfo=UTC)
    stacks = list(generate.stacks(SMALL, now=now))
    assert stacks == list(generate.stacks(SMALL, now=now))
    assert stacks != list(generate.stacks(SMALL, seed=2, now=now))
    pulls = [pull for stack in stacks for pull in stack.pulls]
    assert [pull.number for pull in pulls] == list(range(1, 501))
    checks = [pull.checks for pull in pulls if pull.state == "OPEN"]
    assert [len(each.passed + each.failed + each.running) for each in checks] == [200] * 100
    assert max(len(stack.pulls) for stack in stacks) == 40


@pytest.fixture
def one_connection(db):
    """A real request closes the connection, and with it the test's transaction."""
    for signal in (request_started, request_finished):
        signal.disconnect(close_old_connections)
    yield
    for signal in (request_started, request_finished):
        signal.connect(close_old_connections)


def test_every_case_runs_on_multiplied_data(one_connection):
    repository = generate.load(SMALL)
    bench = cases.Bench(repository, SMALL)
    counts = {model: model.objects.count() for model in (PullRequest, Stack, Landing)}

    multiply.multiply(2)

    assert all(model.objects.count() == 2 * count > 0 for model, count in counts.items())
    assert b"<td>landed</td>" in floor.floor(repository)()
    if connection.vendor == "sqlite":  # a floor that sorted would flatter every figure
        assert "TEMP B-TREE" not in floor.floor_query(repository).explain()
    for case in bench.cases():
        case.before()
        case.work()  # checks its own status code
