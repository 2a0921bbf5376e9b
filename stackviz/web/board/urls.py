from django.urls import path

from stackviz.web.board import board, pages, welcome

urlpatterns = [
    path("", board.board),
    path("-/welcome", welcome.welcome),
    path("-/follow", welcome.follow),
    path("-/demo", welcome.load_demo),
    path("-/header", pages.header),
    path("-/suggestions", board.suggestions),
    path("<owner>/<repo>/", board.board),
    path("<owner>/<repo>/unfollow", welcome.unfollow),
    path("<owner>/<repo>/header", pages.header),
    path("<owner>/<repo>/suggestions", board.suggestions),
    path("<owner>/<repo>/stack/<int:stack_id>", pages.stack),
    path("<owner>/<repo>/stack/<int:stack_id>/refresh", pages.refresh),
    path("<owner>/<repo>/pull/<int:number>", pages.pull),
    path("<owner>/<repo>/pull/<int:number>/fetch", pages.fetch),
    path("<owner>/<repo>/pull/<int:number>/<path:tab>", pages.pull_tab),
    path("<owner>/<repo>/pulls", pages.pull_list),
    path("<owner>/<repo>/pulls/<login>", pages.pull_list),
    path("<owner>/<repo>/<path:page>/", pages.without_slash),
]
