"""Any member edits a list of logins. Following a GitHub team spends the server's token."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_http_methods

from stackviz.accounts import access, teams
from stackviz.accounts.access import Request
from stackviz.accounts.forms import TeamForm
from stackviz.accounts.models import Team


def _visible_team(request: Request, id: int) -> Team:
    return get_object_or_404(Team, pk=id, pk__in=[t.pk for t in teams.visible(request.viewer)])


@access.member
@require_http_methods(["GET", "HEAD", "POST"])
def page(request: Request, id: int | None = None) -> HttpResponse:
    """The list of teams over the form for a new one, or the form for the one with this id."""
    team = Team() if id is None else _visible_team(request, id)
    form, status = TeamForm(team), 200
    if request.method == "POST":
        form, status = TeamForm(team, request.POST), 400
        if refusal := _refusal(request, team, follows_github=bool(form["github_team"].value())):
            form.add_error(None, refusal)
            status = 403
        elif form.is_valid():
            messages.success(request, f"Saved {form.save().name}.")
            return redirect("teams")
    context = {"form": form, "team": team, "teams": teams.visible(request.viewer)}
    return render(request, "accounts/teams.html", context, status=status)


@access.member
@require_http_methods(["GET", "HEAD", "POST"])
def delete(request: Request, id: int) -> HttpResponse:
    """A GET asks for confirmation."""
    team = _visible_team(request, id)
    if refusal := _refusal(request, team, deleting=True):
        return render(request, "accounts/refused.html", {"reason": refusal}, status=403)
    if request.method == "POST":
        teams.delete(team)
        messages.success(request, f"Deleted {team.name}.")
        return redirect("teams")
    context = {"team": team, "subscriptions": team.subscription_set.count()}
    return render(request, "accounts/delete_team.html", context)


def _refusal(
    request: Request, team: Team, follows_github: bool = False, deleting: bool = False
) -> str | None:
    if request.viewer.is_admin:
        return None
    channels = [each.channel for each in team.subscription_set.all()] if team.pk else []
    if team.github_team or follows_github:
        what = "change a team that follows GitHub's"
    elif deleting and any(each.owner != request.person for each in channels):
        what = "delete a team that other people subscribe to"
    # Its members decide whose private stacks that channel hears of.
    elif any(each.is_shared and each.owner.is_admin for each in channels):
        what = "change a team that an administrator's shared channel subscribes to"
    else:
        return None
    return f"Only an administrator can {what}."
