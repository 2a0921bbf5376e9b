import pytest

from tests.fake_github import FakeGitHub


@pytest.fixture
def github(installation):
    """A fake GitHub, which the installation's processes point at."""
    with FakeGitHub() as fake:
        installation.use_github(fake.url, fake.token)
        yield fake
