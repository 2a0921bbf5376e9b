from django.urls import path

from stackviz.web.reports import views

_STACK = "<owner>/<repo>/stack/<int:stack_id>"

urlpatterns = [
    path("<owner>/<repo>/activity", views.activity_page),
    path("<owner>/<repo>/failures", views.failures_page),
    path("<owner>/<repo>/waits", views.waits_page),
    path("<owner>/<repo>/status.md", views.team_markdown),
    path(f"{_STACK}/status.md", views.stack_markdown),
    path(f"{_STACK}/graph", views.graph_page),
    path(f"{_STACK}/graph.svg", views.graph_file, {"extension": "svg"}),
    path(f"{_STACK}/graph.dot", views.graph_file, {"extension": "dot"}),
    path(f"{_STACK}/timeline", views.timeline_page),
]
