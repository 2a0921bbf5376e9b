"""When notifications go out, and the mail server that carries them."""

from urllib.parse import unquote, urlsplit

from django.core.exceptions import ImproperlyConfigured

from stackviz.settings.base import env

NOTIFY_DELAY_SECONDS = env.float("STACKVIZ_NOTIFY_DELAY_SECONDS", 120)

_PORTS = {"smtp": 25, "smtp+tls": 587, "smtp+ssl": 465}

EMAIL_CONFIGURED = bool(env.str("STACKVIZ_EMAIL_URL", ""))
try:
    _server = urlsplit(env.str("STACKVIZ_EMAIL_URL", "smtp://localhost"))
    _usual_port = _PORTS[_server.scheme]
    EMAIL_PORT = _server.port or _usual_port
except (ValueError, KeyError):
    raise ImproperlyConfigured(
        "STACKVIZ_EMAIL_URL is not understood. Write smtp+tls://USER:PASSWORD@HOST:587."
    ) from None
EMAIL_HOST = _server.hostname
EMAIL_HOST_USER = unquote(_server.username or "")
EMAIL_HOST_PASSWORD = unquote(_server.password or "")
EMAIL_USE_TLS = _server.scheme == "smtp+tls"
EMAIL_USE_SSL = _server.scheme == "smtp+ssl"
EMAIL_TIMEOUT = 10
DEFAULT_FROM_EMAIL = env.str("STACKVIZ_EMAIL_FROM", "stackviz <stackviz@localhost>")
