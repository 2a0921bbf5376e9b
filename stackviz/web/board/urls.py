from django.urls import path

from stackviz.web.board import board, pages, welcome

_STACK = "<owner>/<repo>/stack/<int:stack_id>"
_PULL = "<owner>/<repo>/pull/<int:number>"

urlpatterns = [
    path("", board.board, name="board"),
    path("-/welcome", welcome.welcome, name="welcome"),
    path("-/follow", welcome.follow, name="follow"),
    path("-/demo", welcome.load_demo, name="load-demo"),
    path("-/suggestions", board.suggestions, name="suggestions"),
    path("<owner>/<repo>/", board.board, name="board"),
    path("<owner>/<repo>/unfollow", welcome.unfollow, name="unfollow"),
    path("<owner>/<repo>/suggestions", board.suggestions, name="suggestions"),
    path(_STACK, pages.stack, name="stack"),
    path(f"{_STACK}/refresh", pages.refresh, name="refresh-stack"),
    path(f"{_STACK}/rename", pages.rename, name="rename-stack"),
    path(_PULL, pages.pull, name="pull"),
    path(f"{_PULL}/fetch", pages.fetch, name="fetch-pull"),
    # GitHub's other URLs, so that changing only the host name works.
    path(f"{_PULL}/<path:tab>", pages.pull_tab, name="pull-tab"),
    path("<owner>/<repo>/pulls", pages.pull_list, name="pulls"),
    path("<owner>/<repo>/pulls/<login>", pages.pull_list, name="pulls"),
    path("<owner>/<repo>/<path:page>/", pages.without_slash, name="without-slash"),
]
