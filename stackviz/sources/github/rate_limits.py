"""How much may be asked of GitHub, and until when to wait once it has had enough."""

from dataclasses import dataclass
from datetime import UTC, datetime

import httpx
from django.utils import timezone

from stackviz.sources.github.errors import RateLimited

RESERVE = 1000  # of each hourly allowance, left for the user's own tools
_DEAREST_QUERY = 5


@dataclass(frozen=True)
class Allowance:
    left: int
    limit: int
    reset_at: datetime

    @classmethod
    def of(cls, response: httpx.Response) -> "Allowance | None":
        """None where GitHub sets no limit."""
        left, limit, reset = (
            response.headers.get(f"x-ratelimit-{name}", "")
            for name in ("remaining", "limit", "reset")
        )
        if not (left.isdecimal() and reset.isdecimal()):
            return None
        reset_at = datetime.fromtimestamp(int(reset), UTC)
        return cls(int(left), int(limit) if limit.isdecimal() else 5000, reset_at)

    @property
    def spent(self) -> bool:
        reserve = min(RESERVE, self.limit // 5)
        return self.left < reserve + _DEAREST_QUERY and timezone.now() < self.reset_at


class Budget:
    """What one client knows. `sync.budget` shares it between processes."""

    def __init__(self) -> None:
        self.allowances: dict[str, Allowance] = {}  # by resource: "graphql", "core"

    def before_request(self, token_id: str, resource: str) -> None:
        if (allowance := self.allowances.get(resource)) and allowance.spent:
            cause = "The rest of this hour's GitHub rate limit is left for your own tools."
            raise RateLimited(cause, allowance.reset_at, rest_only=resource == "core")

    def after_request(self, resource: str, allowance: Allowance | None, seconds: float) -> None:
        if allowance:
            self.allowances[resource] = allowance

    def pause(self, error: RateLimited) -> None:
        """GitHub has said to wait."""

    def resume(self, error: RateLimited) -> None:
        """That wait is over."""
