"""Where the token comes from: a GitHub App, the environment, or the `gh` program."""

import subprocess
import time
from pathlib import Path
from urllib.parse import urlsplit

from django.conf import settings

from stackviz.sources.github.errors import Unauthorized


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


def rejected() -> Unauthorized:
    if settings.GITHUB_APP_ID:
        return Unauthorized(
            "GitHub rejected the App's credentials. "
            "Check GITHUB_APP_ID, GITHUB_APP_INSTALLATION_ID and GITHUB_APP_KEY_FILE."
        )
    return Unauthorized(
        "GitHub rejected the token. Set GH_TOKEN to a valid one, or run `gh auth login`."
    )
