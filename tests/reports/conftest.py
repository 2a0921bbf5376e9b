from tests.sync.conftest import github, repo  # noqa: F401
