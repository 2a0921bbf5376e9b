"""The product's settings, cut off from the developer's own data, token and GitHub.

DATABASE_URL selects PostgreSQL. Each run makes a test database of its own there.
"""

import os
import socket
import tempfile
from pathlib import Path

_KEPT = ("STACKVIZ_CORPUS", "STACKVIZ_NODE_MODULES", "STACKVIZ_CHROMIUM")
for _name in list(os.environ):
    if _name.startswith(("STACKVIZ_", "GITHUB_", "GH_", "CELERY_", "EMAIL_")):
        if _name not in _KEPT:
            del os.environ[_name]
    elif _name.lower() in ("http_proxy", "https_proxy", "all_proxy"):
        del os.environ[_name]

_scratch = tempfile.TemporaryDirectory(prefix="stackviz-tests-")
_gh = Path(_scratch.name, "gh")
_gh.write_text("#!/bin/sh\nexit 1\n")
_gh.chmod(0o700)

# Bound but not listening, so a request that was meant for GitHub is refused at once.
_nowhere = socket.socket()
_nowhere.bind(("127.0.0.1", 0))
NOWHERE_PORT = _nowhere.getsockname()[1]

os.environ.update(
    STACKVIZ_HOME=str(Path(_scratch.name, "home")),
    GITHUB_API_URL=f"http://127.0.0.1:{NOWHERE_PORT}",
    GITHUB_GRAPHQL_URL=f"http://127.0.0.1:{NOWHERE_PORT}/graphql",
    PATH=os.pathsep.join([_scratch.name, os.environ["PATH"]]),
    BROWSER="true",
)

from stackviz.settings import *  # noqa: E402, F403
from stackviz.settings import DATABASES, HOME  # noqa: E402

# A file, unlike Django's in-memory default, can be shared by threads.
_on_sqlite = "sqlite" in DATABASES["default"]["ENGINE"]
DATABASES["default"]["TEST"] = {
    "NAME": str(HOME / "test.sqlite3") if _on_sqlite else f"test_stackviz_{os.getpid()}"
}
DATABASES["default"]["CONN_MAX_AGE"] = 0
if _on_sqlite:
    os.environ.pop("DATABASE_URL", None)
