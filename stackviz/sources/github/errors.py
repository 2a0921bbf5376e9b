"""Why GitHub gave no answer. Each message is one line, and holds no token."""

from datetime import datetime
from typing import Any

from stackviz.errors import UserError


class GitHubError(UserError):
    pass


class Unauthorized(GitHubError):
    """There is no token, or GitHub rejects it."""


class Rejected(Unauthorized):
    """GitHub answered 401, which it sometimes does to a good token."""


class Unreadable(GitHubError):
    """The thing does not exist, or this token may not see it. GitHub blurs the two."""


class Forbidden(Unreadable):
    """It exists, and this token may not read it."""


class Refused(GitHubError):
    """GitHub will not run this query, as when it names a field that needs another scope."""

    def __init__(self, message: str, errors: list[dict[str, Any]] | None = None) -> None:
        super().__init__(message)
        self.errors = errors or []


class Unavailable(GitHubError):
    """The same request may work in a moment."""


class Unreachable(Unavailable):
    """Nothing listens at the address, or its name does not resolve."""


class Overloaded(Unavailable):
    """A smaller request may work."""


class RateLimited(GitHubError):
    def __init__(self, cause: str, until: datetime, *, rest_only: bool = False) -> None:
        super().__init__(f"{cause} Syncing can go on at {until:%H:%M:%S} UTC.")
        self.until = until
        self.rest_only = rest_only  # GraphQL has an allowance of its own
