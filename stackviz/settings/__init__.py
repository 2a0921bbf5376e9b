from stackviz.settings.base import *  # noqa: F403, I001
from stackviz.settings.github import *  # noqa: F403
from stackviz.settings.access import *  # noqa: F403
from stackviz.settings.notify import *  # noqa: F403
