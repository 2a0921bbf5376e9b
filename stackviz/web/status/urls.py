from django.urls import path

from stackviz.web.status import landing, views

urlpatterns = [
    path("healthz", views.healthz, name="healthz"),
    path("-/status", views.status, name="status"),
    path("<owner>/<repo>/landing", landing.set_method, name="set_landing"),
]
