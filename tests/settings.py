import os
import tempfile

# Tests must never touch the developer's own data.
_home = tempfile.TemporaryDirectory(prefix="stackviz-tests-")
os.environ["STACKVIZ_HOME"] = _home.name

from stackviz.settings import *  # noqa: E402, F403
