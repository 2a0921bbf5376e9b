import os
from pathlib import Path

import pytest
from django.core.cache import cache


@pytest.fixture(scope="session")
def corpus():
    folder = os.environ.get("STACKVIZ_CORPUS")
    if not folder:
        pytest.skip("STACKVIZ_CORPUS does not name the corpus")
    return Path(folder)


@pytest.fixture(autouse=True)
def empty_cache():
    cache.clear()
