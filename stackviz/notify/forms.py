from datetime import timedelta
from typing import Any

from django import forms

from stackviz.accounts import teams
from stackviz.accounts.viewer import Viewer
from stackviz.notify.models import Subscription
from stackviz.notify.notice import EVENTS

MUTE_LENGTHS = {"day": timedelta(days=1), "week": timedelta(weeks=1), "always": None}


class EventsForm(forms.Form):
    events = forms.MultipleChoiceField(choices=list(EVENTS.items()), required=False)


class SubscriptionForm(forms.Form):
    def __init__(self, viewer: Viewer, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.teams = {f"team:{team.slug}": team for team in teams.visible(viewer)}
        self.repositories = {r.key: r for r in viewer.repositories() if not r.demo}
        self.fields["stacks"] = forms.ChoiceField(
            choices=[
                *Subscription.Scope.choices,
                *((key, f"Team {team.name}") for key, team in self.teams.items()),
            ]
        )
        self.fields["repository"] = forms.ChoiceField(
            choices=[
                ("", "Every repository"),
                *((k, r.name) for k, r in self.repositories.items()),
            ],
            required=False,
        )


class MuteForm(forms.Form):
    length = forms.ChoiceField(choices=[(key, key) for key in MUTE_LENGTHS])
    note = forms.CharField(max_length=140, required=False)
