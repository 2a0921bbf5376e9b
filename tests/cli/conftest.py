import shutil

import pytest

from stackviz.stacks import repositories
from tests.cli.running import Clone
from tests.factories import REPO
from tests.fake_github.checkout import checkout  # noqa: F401
from tests.fake_github.fixtures import github  # noqa: F401
from tests.web.board.pages import save, team_at_work


@pytest.fixture
def clone(tmp_path, monkeypatch):
    """A checkout of acme/widgets, which is the current folder."""
    if not shutil.which("git"):
        pytest.skip("git is not installed")
    made = Clone(tmp_path / "clone")
    monkeypatch.chdir(made.path)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))
    return made


@pytest.fixture
def stored(db):
    """As after an import, so nothing asks GitHub. In the stack 1, 2, 3, #2 fails."""
    repository = repositories.ensure(REPO, private=False, default_branch="main")
    save(repository, team_at_work())
    return repository
