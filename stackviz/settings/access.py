"""Who may come in: this machine's users, or people who sign in with GitHub."""

import re

from django.core.exceptions import ImproperlyConfigured

from stackviz.settings import base
from stackviz.settings.base import env
from stackviz.settings.github import GITHUB_WEB_URL


def _names(variable: str) -> set[str]:
    return {name.lstrip("@") for name in env.str(variable, "").lower().replace(",", " ").split()}


SITE_URL = env.str("STACKVIZ_URL", "").lower().rstrip("/")
OAUTH_CLIENT_ID = env.str("STACKVIZ_OAUTH_CLIENT_ID", "")
OAUTH_CLIENT_SECRET = env.str("STACKVIZ_OAUTH_CLIENT_SECRET", "")
ALLOWED_ORGS = _names("STACKVIZ_ALLOWED_ORGS")
ALLOWED_LOGINS = _names("STACKVIZ_ALLOWED_LOGINS")
ADMIN_LOGINS = _names("STACKVIZ_ADMINS")
HOSTED = bool(OAUTH_CLIENT_ID or OAUTH_CLIENT_SECRET)

_site = re.fullmatch(r"https?://(?P<host>[\w.-]+|\[[\da-f:]+\])(:\d+)?", SITE_URL)
if SITE_URL and not _site:
    raise ImproperlyConfigured(
        "STACKVIZ_URL is not a site's address. Write it like https://stackviz.example.com."
    )
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
if _site and not HOSTED and _site["host"] not in ALLOWED_HOSTS:
    raise ImproperlyConfigured(
        "STACKVIZ_URL names another machine, which needs GitHub sign-in. Set that up, or unset it."
    )
if HOSTED and not (OAUTH_CLIENT_ID and OAUTH_CLIENT_SECRET and SITE_URL):
    raise ImproperlyConfigured(
        "GitHub sign-in is half set up. Set STACKVIZ_URL, STACKVIZ_OAUTH_CLIENT_ID and "
        "STACKVIZ_OAUTH_CLIENT_SECRET together."
    )
if HOSTED and not (ALLOWED_ORGS or ALLOWED_LOGINS or ADMIN_LOGINS):
    raise ImproperlyConfigured(
        "Nobody could sign in. Set STACKVIZ_ALLOWED_ORGS or STACKVIZ_ALLOWED_LOGINS."
    )

# Loaded only when hosted, since it would slow every command's start.
ALLAUTH_APPS = ["allauth", "allauth.account", "allauth.socialaccount"]
ALLAUTH_MIDDLEWARE = ["allauth.account.middleware.AccountMiddleware"]
SOCIALACCOUNT_ADAPTER = "stackviz.accounts.oauth.Errors"

INSTALLED_APPS = [*base.INSTALLED_APPS, *(ALLAUTH_APPS if HOSTED else [])]
MIDDLEWARE = [
    "stackviz.accounts.middleware.loopback_only",
    "csp.middleware.CSPMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    *base.MIDDLEWARE,
    *(ALLAUTH_MIDDLEWARE if HOSTED else []),
    "stackviz.accounts.middleware.AccessMiddleware",
]

AUTH_USER_MODEL = "accounts.Person"
AUTHENTICATION_BACKENDS = ["stackviz.accounts.backend.SessionBackend"]
SESSION_ENGINE = "django.contrib.sessions.backends.signed_cookies"
SESSION_COOKIE_NAME = "stackviz_session"  # cookies ignore ports, and localhost runs other apps
SESSION_COOKIE_AGE = 30 * 24 * 3600

if HOSTED and _site:
    ALLOWED_HOSTS.append(_site["host"])
    CSRF_TRUSTED_ORIGINS = [SITE_URL]
if HOSTED and SITE_URL.startswith("https:"):
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = True
    SECURE_SSL_HOST = SITE_URL.removeprefix("https://")
    SECURE_REDIRECT_EXEMPT = ["^healthz$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    # Other hosts under the same domain are not ours to bind.
    SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]

# An Enterprise Server gives its pictures only to its own pages, so people there get initials.
AVATARS_URL = (
    "https://avatars.githubusercontent.com" if GITHUB_WEB_URL == "https://github.com" else ""
)

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": ["'self'"],
        "img-src": ["'self'", *([AVATARS_URL] if AVATARS_URL else [])],
        "base-uri": ["'none'"],
        "object-src": ["'none'"],
        "frame-ancestors": ["'none'"],
        # Browsers apply this to the redirect that follows the sign-in form.
        "form-action": ["'self'", *([GITHUB_WEB_URL] if HOSTED else [])],
    }
}
