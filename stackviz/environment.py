"""Reading settings from the environment, with one clear line for a bad value."""

import math
import os
import secrets
import stat
import tempfile
import warnings
from contextlib import suppress
from pathlib import Path
from typing import Any

import environ
import platformdirs
from django.core.exceptions import ImproperlyConfigured

_EXPECTED = {int: "a whole number, 0 or more", float: "a number, 0 or more", bool: "1 or 0"}
_BOOLEANS = {"1": True, "true": True, "yes": True, "0": False, "false": False, "no": False}
_ENGINES = ("django.db.backends.postgresql", "django.db.backends.sqlite3")


class Environment(environ.Env):
    """An empty variable counts as unset, and a value that starts with `$` means itself."""

    def get_value(
        self,
        var: str,
        cast: Any = None,
        default: Any = environ.Env.NOTSET,
        parse_default: bool = False,
    ) -> Any:
        text = os.environ.get(var, "").strip()
        if not text:
            if default is self.NOTSET:
                raise ImproperlyConfigured(f"{var} is not set. Set it and start again.")
            return default
        if cast not in _EXPECTED:
            return self.parse_value(text, cast)
        with suppress(ValueError, KeyError):
            value = _BOOLEANS[text.lower()] if cast is bool else cast(text)
            if 0 <= value < math.inf:
                return value
        raise ImproperlyConfigured(f"{var} is {text[:40]!r}. Set it to {_EXPECTED[cast]}.")


env = Environment()


def private_home() -> Path:
    """The data folder, which only its owner may enter."""
    home = Path(env.str("STACKVIZ_HOME", platformdirs.user_data_dir("stackviz")))
    try:
        home = home.expanduser().resolve()
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        if home.stat().st_mode & stat.S_ISVTX:
            raise PermissionError(0, "it is shared between users")
        home.chmod(0o700)
    except (OSError, RuntimeError) as error:
        raise _bad_home(home, error) from None
    return home


def stored_secret_key(home: Path) -> str:
    path = home / "secret-key"
    try:
        if not path.exists():
            # A link appears whole or not at all, so two first starts agree on one key.
            with tempfile.NamedTemporaryFile("w", dir=home) as draft, suppress(FileExistsError):
                draft.write(secrets.token_urlsafe(50))
                draft.flush()
                os.fsync(draft.fileno())
                path.hardlink_to(draft.name)
        key = path.read_text().strip()
    except OSError as error:
        raise _bad_home(home, error) from None
    if not key:
        raise ImproperlyConfigured(f"{path} is empty. Delete it, and a new key will be made.")
    return key


def _bad_home(home: Path, error: Exception) -> ImproperlyConfigured:
    reason = getattr(error, "strerror", None) or error
    return ImproperlyConfigured(
        f"Cannot keep data in {home}: {reason}. Set STACKVIZ_HOME to a folder of your own."
    )


def database(home: Path) -> dict[str, Any]:
    config: dict[str, Any] = {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": str(home / "stackviz.sqlite3"),
    }
    if url := env.str("DATABASE_URL", ""):
        config = _parse_database_url(url)
    options: dict[str, Any] = {"connect_timeout": 5}
    if "sqlite" in config["ENGINE"]:
        # IMMEDIATE takes the write lock up front, so writers queue instead of failing.
        options = {
            "transaction_mode": "IMMEDIATE",
            "timeout": 60,
            "init_command": "PRAGMA journal_mode=WAL;PRAGMA synchronous=NORMAL;"
            "PRAGMA journal_size_limit=67108864;",
        }
    options.update(config.get("OPTIONS", {}))
    return {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True, **config, "OPTIONS": options}


def _parse_database_url(url: str) -> dict[str, Any]:
    # The parser's own complaints would quote the password.
    with suppress(ValueError, ImproperlyConfigured), warnings.catch_warnings(action="ignore"):
        config = env.db_url_config(url)
        if config.get("ENGINE") in _ENGINES and config["NAME"] not in ("", ":memory:"):
            return config
    raise ImproperlyConfigured(
        "DATABASE_URL is not understood. Write postgres://USER:PASSWORD@HOST/NAME, or unset it."
    )


def broker_url() -> str:
    """The Redis address, or "" for the embedded queue."""
    url = env.str("CELERY_BROKER_URL", "")
    if url and not url.startswith(("redis://", "rediss://")):
        raise ImproperlyConfigured(
            "CELERY_BROKER_URL is not understood. Write redis://HOST:6379/0, or unset it."
        )
    return url


def log_level() -> str:
    level = env.str("STACKVIZ_LOG_LEVEL", "warning").upper()
    if level not in ("DEBUG", "INFO", "WARNING", "ERROR"):
        raise ImproperlyConfigured("Set STACKVIZ_LOG_LEVEL to debug, info, warning or error.")
    return level
