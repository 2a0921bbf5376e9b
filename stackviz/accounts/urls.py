from django.urls import path

from stackviz.accounts.views import sessions, teams, tokens

urlpatterns = [
    path("-/login", sessions.sign_in_page, name="sign-in"),
    path("-/login/github", sessions.github_start, name="github-start"),
    path("-/login/github/callback", sessions.github_callback, name="github-callback"),
    path("-/logout", sessions.sign_out, name="sign-out"),
    path("-/teams", teams.page, name="teams"),
    path("-/teams/<int:id>", teams.page, name="team"),
    path("-/teams/<int:id>/delete", teams.delete, name="delete-team"),
    path("-/tokens", tokens.tokens, name="tokens"),
    path("-/tokens/<int:id>/revoke", tokens.revoke, name="revoke-token"),
]
