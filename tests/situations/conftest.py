from functools import partial

import pytest

from tests.fake_github.fixtures import github  # noqa: F401
from tests.situations import builders


@pytest.fixture
def play(github, db, tmp_path):  # noqa: F811
    return partial(builders.play, github, tmp_path)
