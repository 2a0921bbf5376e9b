from django.urls import path

from stackviz.web.status import views

urlpatterns = [
    path("healthz", views.healthz, name="healthz"),
    path("-/status", views.status, name="status"),
]
