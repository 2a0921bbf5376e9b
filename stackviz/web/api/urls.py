from django.urls import path

from stackviz.accounts import access
from stackviz.web.api import reports, views  # noqa: F401  (they add the operations)
from stackviz.web.api.base import api

# django-ninja makes the views, so they get their mark here.
_urls = api.urls
for _view in filter(None, (pattern.callback for pattern in _urls[0])):
    access.reader(_view)

urlpatterns = [path("api/v1/", _urls)]
