from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django import forms

from stackviz.accounts import teams
from stackviz.accounts.models import Team
from stackviz.errors import UserError

VERBATIM = {"spellcheck": "false", "autocapitalize": "off", "autocomplete": "off"}


@contextmanager
def as_field_error() -> Iterator[None]:
    """Lets a form use the checks that it shares with a command."""
    try:
        yield
    except UserError as error:
        raise forms.ValidationError(str(error)) from None


class TokenForm(forms.Form):
    name = forms.CharField(
        label="What is it for?",
        max_length=80,
        widget=forms.TextInput({"placeholder": "For example, stand-up script"}),
    )


class TeamForm(forms.Form):
    name = forms.CharField(
        max_length=60, widget=forms.TextInput({"placeholder": "For example, Compiler"})
    )
    logins = forms.CharField(
        label="Members",
        help_text="GitHub logins, separated by spaces or commas.",
        required=False,
        show_hidden_initial=True,
        widget=forms.Textarea({"rows": 3, **VERBATIM}),
    )
    github_team = forms.CharField(
        label="Follow a GitHub team (optional)",
        help_text="Once GitHub lists its members, they replace those above. "
        "They are read again every 30 minutes.",
        required=False,
        widget=forms.TextInput({"placeholder": "organisation/team-slug", **VERBATIM}),
    )

    def __init__(self, team: Team, data: Any = None) -> None:
        members = " ".join(team.logins)
        initial = {"name": team.name, "logins": members, "github_team": team.github_team}
        super().__init__(data, initial=initial)
        self.team = team

    def clean_name(self) -> str:
        with as_field_error():
            return teams.parse_name(self.cleaned_data["name"], self.team)

    def clean_logins(self) -> list[str]:
        with as_field_error():
            return teams.parse_logins(teams.split_logins(self.cleaned_data["logins"]))

    def clean_github_team(self) -> str:
        with as_field_error():
            return teams.parse_github_team(self.cleaned_data["github_team"])

    def clean(self) -> None:
        if self.errors:
            return
        logins, github_team = self.cleaned_data["logins"], self.cleaned_data["github_team"]
        still_followed = (
            self.team.synced_at and github_team and github_team == self.team.github_team
        )
        edited = logins and logins != self.team.logins and "logins" in self.changed_data
        if not logins and not github_team:
            self.add_error("logins", "Give at least one login.")
        elif still_followed and edited:
            self.add_error(
                "logins",
                f"These come from {github_team} on GitHub, which would undo your edit. "
                "Change that team on GitHub, or clear the field below to stop following it.",
            )

    def save(self) -> Team:
        return teams.save(self.team, **self.cleaned_data)
