from tests.web.board.conftest import busy, repository  # noqa: F401
