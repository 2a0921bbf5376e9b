"""Where this server is reached, for links made outside a request."""

from django.conf import settings

_DEFAULT = "http://127.0.0.1:8000"


def remember(url: str) -> None:
    """Tell the worker and later commands where `serve` listens."""
    (settings.HOME / "address").write_text(url.rstrip("/"))


def site() -> str:
    file = settings.HOME / "address"
    return settings.SITE_URL or (file.read_text() if file.exists() else _DEFAULT)
