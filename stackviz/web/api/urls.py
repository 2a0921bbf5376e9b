from django.urls import path

from stackviz.web.api.views import api

urlpatterns = [path("api/v1/", api.urls)]
