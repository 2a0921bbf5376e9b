"""Checks of everything that stackviz depends on. They change nothing, and send no message."""

import smtplib
import tempfile
from collections.abc import Callable, Iterator
from typing import Literal, NamedTuple

import redis
from django.conf import settings
from django.core import mail
from django.db import connection

from stackviz.errors import UserError
from stackviz.logs import redact
from stackviz.notify import delivery
from stackviz.notify.models import Channel
from stackviz.rules.words import count
from stackviz.server import database
from stackviz.sources.github import people, trials
from stackviz.sources.github.client import Client
from stackviz.stacks.models import Repository
from stackviz.sync import health
from stackviz.sync.repository import preflight
from stackviz.web.status import heartbeat

Level = Literal["ok", "note", "FAIL"]
Result = tuple[Level, str]

_TRIAL_LEVELS: dict[str, Level] = {
    "ok": "ok",
    "partial": "note",
    "untried": "note",
    "failed": "FAIL",
}


class Finding(NamedTuple):
    subject: str
    level: Level
    text: str


def examine(name: str | None = None) -> Iterator[Finding]:
    yield (stored := _run("database", _database))
    yield _run("broker", _broker)
    usable = stored.level == "ok"
    with Client(attempts=2, patience=0) as client:
        yield (token := _run("token", _token, client))
        if usable and token.level != "FAIL":
            for repository in Repository.objects.filter(followed=True).order_by("key"):
                yield _run("repository", _repository, client, repository.name)
        if name and token.level != "FAIL":
            yield from _queries(client, name)
    if usable:
        yield _run("worker", _worker)
        yield from _stalled_syncs()
        yield _run("mail", _mail)
        for channel in delivery.health()[2]:
            yield Finding("channel", "note", f"{channel} last failed with: {channel.error}")


def _run(subject: str, check: Callable[..., Result], *args: object) -> Finding:
    try:
        return Finding(subject, *check(*args))
    except UserError as error:
        return Finding(subject, "FAIL", str(error))


def _database() -> Result:
    database.prepare_tables()
    database.examine()
    return "ok", f"{connection.display_name} {connection.settings_dict['NAME']}, up to date."


def _broker() -> Result:
    if not settings.BROKER_URL:
        try:
            tempfile.TemporaryFile(dir=settings.HOME).close()
        except OSError as error:
            return "FAIL", f"Cannot write to {settings.HOME}: {error.strerror}. Check its disk."
        return "ok", f"The embedded queue, in {settings.HOME}."
    try:
        with redis.Redis.from_url(
            settings.BROKER_URL, socket_connect_timeout=5, socket_timeout=5
        ) as server:
            server.ping()
    except (redis.RedisError, ValueError) as error:
        reason = redact(str(error)).rstrip(".")
        return "FAIL", f"Redis does not answer: {reason}. Start it, or fix CELERY_BROKER_URL."
    return "ok", "Redis answers."


def _token(client: Client) -> Result:
    source = "the environment" if settings.GITHUB_TOKEN else "`gh`"
    source = "the GitHub App" if settings.GITHUB_APP_ID else source
    text = f"From {source}, accepted as {people.viewer_login(client) or 'an App'}"
    if points := client.budget.allowances.get("graphql"):
        text += f"; {points.left:,} points are left this hour"
    if client.scopes is None:  # a fine-grained token, whose rights show for each repository
        return "ok", f"{text}."
    scopes = set(client.scopes.replace(",", " ").split())
    needs = {
        "`repo` to read private repositories": {"repo"},
        "`read:org` to read teams": {"read:org", "write:org", "admin:org"},
    }
    if missing := [need for need, any_of in needs.items() if not scopes & any_of]:
        return "note", f"{text}. It would need the scope {' and '.join(missing)}."
    return "ok", f"{text}."


def _repository(client: Client, name: str) -> Result:
    preflight.check(client, name)
    return "ok", f"{name} can be read."


def _queries(client: Client, name: str) -> Iterator[Finding]:
    try:
        for trial in trials.try_each(client, name):
            points = "" if trial.points is None else count(trial.points, "point")
            cost = f"{trial.seconds:4.1f} s  {points:<9}" if trial.outcome != "untried" else ""
            text = f"{trial.name:<18} {cost:<17}  {trial.text}".rstrip()
            yield Finding("query", _TRIAL_LEVELS[trial.outcome], text)
    except UserError as error:
        yield Finding("query", "FAIL", str(error))


def _worker() -> Result:
    if workers := heartbeat.live_workers():
        return "ok", f"{len(workers)} running, and getting tasks from beat."
    if settings.BROKER_URL:
        return "FAIL", "None is getting tasks. Start `stackviz worker` and `stackviz beat`."
    return "note", "None is running. `stackviz serve` starts one."


def _stalled_syncs() -> Iterator[Finding]:
    """With no worker, only `stackviz sync` syncs, and the worker's line says so."""
    if heartbeat.live_workers():
        for repository in health.stalled():
            cure = "Resume or end any suspended `stackviz` command, and read the worker's log."
            yield Finding("sync", "FAIL", f"{repository} is due and not being synced. {cure}")


def _mail() -> Result:
    if not settings.EMAIL_CONFIGURED:
        wanted = Channel.objects.filter(kind=Channel.Kind.EMAIL, enabled=True).exists()
        return "FAIL" if wanted else "note", "Off. Set STACKVIZ_EMAIL_URL to send e-mail."
    server = f"{settings.EMAIL_HOST}:{settings.EMAIL_PORT}"
    try:
        with mail.get_connection():
            return "ok", f"{server} accepts a connection."
    except smtplib.SMTPAuthenticationError:
        return "FAIL", f"{server} rejects the user or the password. Fix STACKVIZ_EMAIL_URL."
    except OSError as error:
        reason = error.strerror or type(error).__name__
        return "FAIL", f"Cannot use {server}: {reason}. Check STACKVIZ_EMAIL_URL."
