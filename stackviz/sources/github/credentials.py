"""Where the token comes from: a GitHub App, the environment, or the `gh` program."""

import hashlib
import subprocess
import time
from pathlib import Path
from urllib.parse import urlsplit

from django.conf import settings

from stackviz.sources.github.errors import Rejected, Unauthorized


def user_token() -> str:
    token = settings.GITHUB_TOKEN or _gh_token()
    if not token:
        raise Unauthorized("There is no GitHub token. Set GH_TOKEN, or run `gh auth login`.")
    if not (token.isascii() and token.isprintable()):
        raise Unauthorized("The GitHub token holds stray characters. Copy it into GH_TOKEN again.")
    return token


def _gh_token() -> str:
    host = urlsplit(settings.GITHUB_WEB_URL).netloc
    command = ["gh", "auth", "token", "--hostname", host]
    try:
        done = subprocess.run(command, capture_output=True, text=True, timeout=10, check=True)
    except (OSError, subprocess.SubprocessError):
        return ""
    return done.stdout.strip()


def app_token() -> str:
    """The signed claim that an App trades for an installation's token."""
    import jwt  # slow to load, and few need it

    now = int(time.time())
    claims = {"iss": settings.GITHUB_APP_ID, "iat": now - 60, "exp": now + 540}
    try:
        key = jwt.Key.load(Path(settings.GITHUB_APP_KEY_FILE).read_bytes(), "RS256")
        return jwt.encode(claims, key, "RS256")
    except (OSError, ValueError, TypeError, AttributeError, jwt.PyJWTError) as error:
        raise Unauthorized(
            "The GitHub App's key cannot be read. Point GITHUB_APP_KEY_FILE at its .pem file."
        ) from error


def identity(token: str) -> str:
    """Tells one token's rate limit from another's, and reveals nothing of it."""
    who = f"app {settings.GITHUB_APP_INSTALLATION_ID}" if settings.GITHUB_APP_ID else token
    return hashlib.sha256(who.encode()).hexdigest()[:16]


def rejected() -> Rejected:
    if settings.GITHUB_APP_ID:
        return Rejected(
            "GitHub rejected the App's credentials. "
            "Check GITHUB_APP_ID, GITHUB_APP_INSTALLATION_ID and GITHUB_APP_KEY_FILE."
        )
    if settings.GITHUB_TOKEN:  # which wins over `gh`, so signing that in would change nothing
        variable = settings.GITHUB_TOKEN_VARIABLE
        return Rejected(
            f"GitHub rejected the token in {variable}. "
            f"Set {variable} to a valid one, and start stackviz again."
        )
    return Rejected("GitHub rejected the token from `gh`. Run `gh auth login`.")
