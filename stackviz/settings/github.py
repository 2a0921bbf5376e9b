from urllib.parse import urlsplit

from django.core.exceptions import ImproperlyConfigured

from stackviz.settings.base import env


def _address(variable: str) -> str:
    url = env.str(variable, "").rstrip("/")
    if url and not url.startswith(("http://", "https://")):
        raise ImproperlyConfigured(f"{variable} is not an address. Start it with https://.")
    return url


def _addresses(api: str, graphql: str, web: str) -> tuple[str, str, str]:
    """Any one of the three implies the others.

    Enterprise Server has HOST/api/v3 and HOST/api/graphql; the rest have api.HOST and its /graphql.
    """
    if not api and graphql:
        api = graphql.removesuffix("/graphql")
        api += "/v3" if api.endswith("/api") else ""
    elif not api:
        web = web or "https://github.com"
        hosted = web.endswith(("//github.com", ".ghe.com"))
        api = web.replace("//", "//api.", 1) if hosted else f"{web}/api/v3"
    root = urlsplit(api)
    return (
        api,
        graphql or api.removesuffix("/v3") + "/graphql",
        web or f"{root.scheme}://{root.netloc.removeprefix('api.')}",
    )


GITHUB_API_URL, GITHUB_GRAPHQL_URL, GITHUB_WEB_URL = _addresses(
    _address("GITHUB_API_URL"), _address("GITHUB_GRAPHQL_URL"), _address("GITHUB_SERVER_URL")
)

GITHUB_TOKEN_VARIABLE = "GH_TOKEN" if env.str("GH_TOKEN", "") else "GITHUB_TOKEN"
GITHUB_TOKEN = env.str(GITHUB_TOKEN_VARIABLE, "")
GITHUB_APP_ID = env.str("GITHUB_APP_ID", "")
GITHUB_APP_INSTALLATION_ID = env.int("GITHUB_APP_INSTALLATION_ID") if GITHUB_APP_ID else 0
GITHUB_APP_KEY_FILE = env.str("GITHUB_APP_KEY_FILE") if GITHUB_APP_ID else ""
GITHUB_WEBHOOK_SECRET = env.str("GITHUB_WEBHOOK_SECRET", "")

POLL_SECONDS = env.float("STACKVIZ_POLL_SECONDS", 60)
HISTORY_DAYS = min(env.int("STACKVIZ_HISTORY_DAYS", 30), 36500)
