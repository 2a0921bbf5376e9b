"""The app's own pages live under `/-/`, which no GitHub owner can be called."""

from django.urls import include, path

from stackviz.accounts import access
from stackviz.sync import webhook

urlpatterns = [
    path("", include("stackviz.accounts.urls")),
    path("", include("stackviz.notify.urls")),
    # The view checks GitHub's signature itself.
    path("webhooks/github", access.public(webhook.receive), name="webhook"),
    path("", include("stackviz.web.api.urls")),
    path("", include("stackviz.web.status.urls")),
    path("", include("stackviz.web.reports.urls")),
    path("", include("stackviz.web.board.urls")),
]
