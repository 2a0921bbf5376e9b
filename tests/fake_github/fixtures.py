import math
import threading

import pytest

from stackviz.sources.github import client, remote
from stackviz.sync.running import worker
from tests.fake_github import FakeGitHub


@pytest.fixture
def github(settings, monkeypatch):
    """A fake GitHub, which this process's settings point at."""
    monkeypatch.setattr(client, "FIRST_RETRY_SECONDS", 0)
    monkeypatch.setattr(remote, "SLOW_SECONDS", math.inf)  # or a busy machine halves the batches
    monkeypatch.setattr(worker, "_this_thread", threading.local())
    with FakeGitHub() as fake:
        settings.GITHUB_API_URL, settings.GITHUB_GRAPHQL_URL = fake.url, f"{fake.url}/graphql"
        settings.GITHUB_TOKEN = fake.token
        yield fake
