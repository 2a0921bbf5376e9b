"""The token's rate limits, shared by every process through the ServerToken row."""

import time
from datetime import datetime, timedelta

import msgspec
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from stackviz.sources.github.errors import RateLimited
from stackviz.sources.github.rate_limits import Allowance, Budget
from stackviz.sync.models import ServerToken

# GitHub allows a minute of GraphQL work each minute, which it says to estimate by response time.
# One request after another keeps to that. Parallel ones run up a debt, and then wait.
_DEBT_ALLOWED = timedelta(seconds=30)
_NETWORK_SECONDS = 0.2
_LONGEST_QUERY_SECONDS = 10
_LONGEST_WAIT_SECONDS = 10


def server_token() -> ServerToken:
    return ServerToken.objects.first() or ServerToken.objects.get_or_create(pk=1)[0]


def allowances(token: ServerToken) -> dict[str, Allowance]:
    """Those that have not been reset since."""
    stored = msgspec.convert(token.allowances, dict[str, Allowance])
    return {name: each for name, each in stored.items() if each.reset_at > timezone.now()}


def points_below(points: int) -> bool:
    allowance = allowances(server_token()).get("graphql")
    return allowance is not None and allowance.left < min(points, allowance.limit * points // 5000)


class SharedBudget(Budget):
    def __init__(self) -> None:
        super().__init__()
        self._token_id = ""

    def before_request(self, token_id: str, resource: str) -> None:
        token, now = server_token(), timezone.now()
        self._token_id = token_id
        if token.token_id != token_id:  # another token has limits of its own
            ServerToken.objects.update(
                token_id=token_id, allowances={}, paused_until=None, rest_paused_until=None
            )
            token.refresh_from_db()
        for until, rest_only in (token.paused_until, False), (token.rest_paused_until, True):
            if until and until > now and (resource == "core" or not rest_only):
                raise RateLimited("GitHub's rate limit was reached.", until, rest_only=rest_only)
        self.allowances = allowances(token)
        super().before_request(token_id, resource)
        if resource == "graphql" and (wait := _debt(token, now) - _DEBT_ALLOWED) > timedelta(0):
            time.sleep(min(wait.total_seconds(), _LONGEST_WAIT_SECONDS))

    def after_request(self, resource: str, allowance: Allowance | None, seconds: float) -> None:
        super().after_request(resource, allowance, seconds)
        work = min(seconds - _NETWORK_SECONDS, _LONGEST_QUERY_SECONDS)
        with transaction.atomic():
            if not (token := self._row.select_for_update().first()):
                return
            if allowance:
                token.allowances[resource] = msgspec.to_builtins(allowance)
            if resource == "graphql" and work > 0:
                began = timezone.now() - timedelta(seconds=seconds)
                token.busy_until = began + _debt(token, began) + timedelta(seconds=work)
            token.save(update_fields=["allowances", "busy_until"])

    def pause(self, error: RateLimited) -> None:
        self._row.update(**{_pause_column(error): error.until})

    def resume(self, error: RateLimited) -> None:
        column = _pause_column(error)
        self._row.filter(**{column: error.until}).update(**{column: None})

    @property
    def _row(self) -> QuerySet[ServerToken]:
        return ServerToken.objects.filter(token_id=self._token_id)


def _pause_column(error: RateLimited) -> str:
    return "rest_paused_until" if error.rest_only else "paused_until"


def _debt(token: ServerToken, now: datetime) -> timedelta:
    """It is capped, so that a clock that is set back cannot make it grow."""
    return min(max((token.busy_until or now) - now, timedelta(0)), 2 * _DEBT_ALLOWED)


def paused_until(token: ServerToken, resource: str = "graphql") -> datetime | None:
    allowance = allowances(token).get(resource)
    ends = [token.paused_until, token.rest_paused_until if resource == "core" else None]
    ends.append(allowance.reset_at if allowance and allowance.spent else None)
    return max((end for end in ends if end and end > timezone.now()), default=None)
