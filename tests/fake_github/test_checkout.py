import pytest

from tests.fake_github.checkout import checkout  # noqa: F401
from tests.fake_github.fixtures import github  # noqa: F401
from tests.sync.helpers import pull, sync


@pytest.mark.parametrize("options", [[], ["--direct"]])
def test_a_stack_that_ghstack_submits_is_seen_and_lands(checkout, db, options):  # noqa: F811
    checkout.commit("Add a", {"a.py": "one\n"})
    checkout.commit("Add b", {"b.py": "two\n"})
    assert checkout.submit(*options) == [1, 2]
    sync()
    assert (pull(2).answer.title, pull(2).parent) == ("Add b", 1)

    checkout.land(1)
    sync()
    assert (pull(1).state, pull(2).state) == ("landed", "open")
