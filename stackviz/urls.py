"""The app's own pages live under `/-/`, which no GitHub owner can be called."""

from django.urls import include, path

urlpatterns = [
    path("", include("stackviz.accounts.urls")),
    path("", include("stackviz.notify.urls")),
    path("", include("stackviz.sync.urls")),
    path("", include("stackviz.web.api.urls")),
    path("", include("stackviz.web.status.urls")),
    path("", include("stackviz.web.reports.urls")),
    path("", include("stackviz.web.board.urls")),
]
