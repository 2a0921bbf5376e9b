import pytest

from stackviz.sources.github import client
from stackviz.sync import passes
from tests.fake_github import FakeGitHub


@pytest.fixture
def github(settings, monkeypatch):
    """A fake GitHub, which this process's settings point at."""
    monkeypatch.setattr(client, "FIRST_RETRY_SECONDS", 0)
    passes.worker_client.cache_clear()
    with FakeGitHub() as fake:
        settings.GITHUB_API_URL, settings.GITHUB_GRAPHQL_URL = fake.url, f"{fake.url}/graphql"
        settings.GITHUB_TOKEN = fake.token
        yield fake
