from django.urls import path

from stackviz.web.reports import activity, failures, map_page, stack_views, standup, waits

_STACK = "<owner>/<repo>/stack/<int:stack_id>"

urlpatterns = [
    path("<owner>/<repo>/activity", activity.activity_page, name="activity"),
    path("<owner>/<repo>/failures", failures.failures_page, name="failures"),
    path("<owner>/<repo>/map", map_page.map_page, name="map"),
    path("<owner>/<repo>/waits", waits.waits_page, name="waits"),
    path("<owner>/<repo>/standup", standup.standup_page, name="standup"),
    path("<owner>/<repo>/status.md", standup.team_markdown, name="team-markdown"),
    path(f"{_STACK}/status.md", standup.stack_markdown, name="stack-markdown"),
    path(f"{_STACK}/graph", stack_views.graph_page, name="graph"),
    path(f"{_STACK}/graph.svg", stack_views.graph_file, {"extension": "svg"}, name="graph-svg"),
    path(f"{_STACK}/graph.dot", stack_views.graph_file, {"extension": "dot"}, name="graph-dot"),
    path(f"{_STACK}/timeline", stack_views.timeline_page, name="timeline"),
]
