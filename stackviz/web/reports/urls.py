from django.urls import path

from stackviz.web.reports import views

_STACK = "<owner>/<repo>/stack/<int:stack_id>"

urlpatterns = [
    path("<owner>/<repo>/activity", views.activity_page, name="activity"),
    path("<owner>/<repo>/failures", views.failures_page, name="failures"),
    path("<owner>/<repo>/waits", views.waits_page, name="waits"),
    path("<owner>/<repo>/status.md", views.team_markdown, name="team-markdown"),
    path(f"{_STACK}/status.md", views.stack_markdown, name="stack-markdown"),
    path(f"{_STACK}/graph", views.graph_page, name="graph"),
    path(f"{_STACK}/graph.svg", views.graph_file, {"extension": "svg"}, name="graph-svg"),
    path(f"{_STACK}/graph.dot", views.graph_file, {"extension": "dot"}, name="graph-dot"),
    path(f"{_STACK}/timeline", views.timeline_page, name="timeline"),
]
