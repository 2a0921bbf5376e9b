from pathlib import Path

from stackviz import environment

env = environment.env

_PACKAGE = Path(__file__).resolve().parent.parent
# A wheel carries templates/ and static/ inside the package; a checkout has them beside it.
ROOT = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent
HOME = environment.private_home()

SECRET_KEY = env.str("STACKVIZ_SECRET_KEY", "") or environment.stored_secret_key(HOME)
DEBUG = False
USE_I18N = False
TIME_ZONE = "UTC"
ROOT_URLCONF = "stackviz.urls"
WSGI_APPLICATION = "stackviz.wsgi.application"
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "django_cotton",
    "django_htmx",
    "stackviz.stacks",
    "stackviz.sync",
    "stackviz.accounts",
    "stackviz.notify",
    "stackviz.web",
    "stackviz.web.status",
    "stackviz.cli",
]

MIDDLEWARE = [
    "django.middleware.gzip.GZipMiddleware",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "stackviz.web.live.navigation_middleware",
]

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ROOT / "templates"],
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    }
]

DATABASES = {"default": environment.database(HOME)}
BROKER_URL = environment.broker_url()

# The reading commands ask this server, when one is named, and leave the database alone.
TEAM_SERVER = env.str("STACKVIZ_SERVER", "")
TEAM_SERVER_TOKEN = env.str("STACKVIZ_TOKEN", "")

CACHES = {
    "default": {
        "BACKEND": "django.core.cache.backends.locmem.LocMemCache",
        "OPTIONS": {"MAX_ENTRIES": 5000},
    }
}

STATIC_URL = "/static/"
STATICFILES_DIRS = [ROOT / "static"]
WHITENOISE_USE_FINDERS = True
WHITENOISE_AUTOREFRESH = False

# These loggers report each 404, bad Host header or outgoing request. What matters of that is
# shown on the pages.
_CHATTY = ["django.request", "waitress.queue", "gunicorn.access", "urllib3"]
_SILENT = ["django.security", "httpx", "httpcore", "apprise"]
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "redacting": {
            "class": "stackviz.logs.RedactingFormatter",
            "format": "%(asctime)s %(levelname)s %(name)s: %(message)s",
        }
    },
    "filters": {
        "broker_outages": {"()": "stackviz.logs.BrokerOutageFilter"},
        "repeats": {"()": "stackviz.logs.RepeatFilter"},
    },
    "handlers": {
        "stderr": {
            "class": "logging.StreamHandler",
            "formatter": "redacting",
            "filters": ["broker_outages", "repeats"],
        }
    },
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "stackviz": {"level": environment.log_level()},
        "django": {"handlers": [], "level": "WARNING"},
        "gunicorn.error": {"level": "WARNING", "propagate": True},
        **{name: {"level": "ERROR"} for name in _CHATTY},
        **{name: {"level": "CRITICAL"} for name in _SILENT},
    },
}
