from datetime import timedelta
from functools import cache
from typing import Any
from zoneinfo import available_timezones

from django import forms

from stackviz.accounts import teams
from stackviz.accounts.forms import VERBATIM, as_field_error
from stackviz.accounts.models import Person
from stackviz.accounts.viewer import Viewer
from stackviz.notify import addresses, audience, channels
from stackviz.notify.models import Channel, Subscription
from stackviz.notify.notice import EVENTS

MUTE_LENGTHS = {"day": timedelta(days=1), "week": timedelta(weeks=1), "always": None}

# The address's label and example, and an example of a name. "other" takes any address.
_NEW_CHANNELS = {
    "slack": ("Webhook URL", "https://hooks.slack.com/services/…", "#compiler"),
    "email": ("E-mail address", "you@example.com", "Work e-mail"),
    "discord": ("Webhook URL", "https://discord.com/api/webhooks/…", "#compiler"),
    "other": ("URL", "https://example.com/hook", "Release dashboard"),
}


@cache
def _time_zones() -> list[tuple[str, str]]:
    return [(name, name) for name in sorted(available_timezones())]


class ChannelNameField(forms.CharField):
    def __init__(self) -> None:
        super().__init__(label="Name (optional)", max_length=60, required=False)

    def clean(self, value: Any) -> str:
        with as_field_error():
            return channels.parse_name(super().clean(value))


class NewChannelForm(forms.Form):
    address = forms.CharField()
    name = ChannelNameField()

    def __init__(self, owner: Person, kind: str, data: Any = None) -> None:
        self.owner, self.kind = owner, kind if kind in _NEW_CHANNELS else "other"
        own_address = {"address": owner.email} if self.kind == "email" else {}
        super().__init__(data, auto_id=f"{self.kind}-%s", initial=own_address)
        label, example, name = _NEW_CHANNELS[self.kind]
        self.fields["address"].label = label
        self.fields["address"].widget.attrs |= {"placeholder": example, **VERBATIM}
        self.fields["name"].widget.attrs |= {
            "placeholder": f"For example, {name}",
            "autocomplete": "off",
        }

    @classmethod
    def of_each_kind(cls, owner: Person) -> dict[str, "NewChannelForm"]:
        return {kind: cls(owner, kind) for kind in _NEW_CHANNELS}

    def clean_address(self) -> str:
        text = self.cleaned_data["address"]
        with as_field_error():
            if self.kind != "other" and addresses.kind_of(text) != self.kind:
                example = _NEW_CHANNELS[self.kind][1]
                raise forms.ValidationError(
                    f"That does not look right. It should be like {example}"
                )
            channels.check(self.owner, text)
        return text


class ChannelForm(forms.ModelForm):  # type: ignore[type-arg]
    name = ChannelNameField()
    time_zone = forms.ChoiceField(choices=_time_zones)

    class Meta:
        model = Channel
        fields = ["name", "digest_time", "time_zone"]
        labels = {"digest_time": "Send the daily digest at"}
        help_texts = {"digest_time": "Only if a subscription has “Daily digest” ticked."}
        widgets = {"digest_time": forms.TimeInput({"type": "time"}, "%H:%M")}

    def save(self, commit: bool = True) -> Channel:
        # Only these fields, since a worker may be recording a delivery in the others.
        self.instance.save(update_fields=self.fields)
        channels.schedule_digest(self.instance)
        return self.instance


class EventsForm(forms.Form):
    events = forms.MultipleChoiceField(choices=list(EVENTS.items()), required=False)


class SubscriptionForm(forms.Form):
    def __init__(self, viewer: Viewer, channel: Channel | None = None, data: Any = None) -> None:
        super().__init__(data, auto_id=False)
        self.channel = channel
        self.teams = {f"team:{team.slug}": team for team in teams.visible(viewer)}
        self.repositories = {r.key: r for r in viewer.repositories() if not r.demo}
        team_choices = [(key, f"Team {team.name}") for key, team in self.teams.items()]
        repository_choices = [(key, each.name) for key, each in self.repositories.items()]
        self.fields["stacks"] = forms.ChoiceField(
            choices=[*Subscription.Scope.choices, *team_choices],
            error_messages={"invalid_choice": "That team is no longer here. Choose again."},
        )
        self.fields["repository"] = forms.ChoiceField(
            choices=[("", "every repository"), *repository_choices],
            error_messages={"invalid_choice": "That repository is no longer here. Choose again."},
            required=False,
        )

    def clean_repository(self) -> str:
        key = self.cleaned_data["repository"]
        if key and self.channel and not audience.may_address(self.channel, self.repositories[key]):
            raise forms.ValidationError(
                "Only an administrator can send a private repository's news to a shared channel."
            )
        return key

    def filters(self) -> dict[str, Any]:
        stacks = self.cleaned_data["stacks"]
        team = self.teams.get(stacks)
        scope = Subscription.Scope.ALL if team else stacks
        return {"scope": scope, "team": team, "repo": self.cleaned_data["repository"]}


class MuteForm(forms.Form):
    length = forms.ChoiceField(choices=[(key, key) for key in MUTE_LENGTHS])
    note = forms.CharField(max_length=140, required=False)
