from stackviz.settings.base import env

GITHUB_WEB_URL = env.str("GITHUB_SERVER_URL", "https://github.com").rstrip("/")
