import random

import pytest

from stackviz.stacks import search
from stackviz.stacks.ranking import ranking
from stackviz.stacks.store import save_pulls
from tests.factories import at, checks, pull, stack

FILTERS = ["author:ann", "-author:ann sort:waiting", "is:all is:stacked sort:size", "bo is:blocked"]


@pytest.mark.parametrize("seed", range(4))
def test_a_remembered_ranking_always_equals_a_fresh_search(repository, seed):
    rng = random.Random(seed)
    for minute in range(25):
        changes = stack(
            *rng.sample(range(1, 30), rng.randint(1, 3)),
            author=rng.choice(["ann", "bo"]),
            state=rng.choice(["OPEN", "OPEN", "CLOSED"]),
            checks=checks(rng.choice([{}, {"job": "boom"}])),
            updated_at=at(minute),
            pushed_at=at(rng.randint(-5, 5)),
        )
        save_pulls(repository, changes)
        repository.refresh_from_db()
        for query in map(search.parse, FILTERS):
            fresh = list(search.stacks([repository], query).values_list("id", flat=True))
            assert list(ranking([repository], query).ids()) == fresh


def test_an_unchanged_repository_costs_no_query(repository, django_assert_num_queries):
    save_pulls(repository, [pull(1)])
    query = search.parse("author:ann")
    ranking([repository], query)
    with django_assert_num_queries(0):
        assert ranking([repository], query).count("ready") == 1
