"""Any member edits a list of logins. Following a GitHub team spends the server's token."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_http_methods

from stackviz.accounts import access, teams
from stackviz.accounts.access import Request
from stackviz.accounts.models import Team
from stackviz.errors import UserError


@access.member
@require_http_methods(["GET", "HEAD", "POST"])
def page(request: Request, id: int | None = None) -> HttpResponse:
    """The list of teams, over the form for a new one or for the one with this id."""
    listed = teams.visible(request.viewer)
    team = Team() if id is None else get_object_or_404(Team, pk=id, pk__in=[t.pk for t in listed])
    values = {"name": team.name, "logins": " ".join(team.logins), "github_team": team.github_team}
    context: dict[str, object] = {"editing": id, "values": values, "teams": listed}
    if request.method != "POST":
        return render(request, "accounts/teams.html", context)
    github_team = request.POST.get("github_team", "").strip()
    if not request.viewer.is_admin and (what := _reserved(request, team, github_team)):
        context["error"] = f"Only an administrator can {what}."
        return render(request, "accounts/teams.html", context, status=403)
    try:
        _change(request, team, github_team)
    except UserError as error:
        context |= {"error": error, "values": request.POST}
        return render(request, "accounts/teams.html", context, status=400)
    return redirect("teams")


def _reserved(request: Request, team: Team, github_team: str) -> str | None:
    if team.github_team or github_team:
        return "change a team that follows GitHub's"
    channels = [each.channel for each in team.subscription_set.all()] if team.pk else []
    if "delete" in request.POST and any(each.owner != request.person for each in channels):
        return "delete a team that other people subscribe to"
    # Its members decide whose private stacks that channel hears of.
    if any(each.is_shared and each.owner.is_admin for each in channels):
        return "change a team that an administrator's shared channel subscribes to"
    return None


def _change(request: Request, team: Team, github_team: str) -> None:
    if "delete" in request.POST and team.pk:
        teams.delete(team)
        messages.success(request, f"Deleted {team.name}.")
    else:
        logins = teams.split_logins(request.POST.get("logins", ""))
        teams.save(team, request.POST.get("name", ""), logins, github_team)
        messages.success(request, f"Saved {team.name}.")
