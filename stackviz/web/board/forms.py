from django import forms

from stackviz.stacks.models import Stack


class FollowForm(forms.Form):
    repository = forms.CharField(
        label="Repository to follow",
        help_text="Its owner/name, or its URL on GitHub.",
        widget=forms.TextInput(
            {
                "placeholder": "pytorch/pytorch",
                "autofocus": True,
                "autocapitalize": "off",
                "spellcheck": "false",
            }
        ),
    )


class RenameForm(forms.Form):
    name = forms.CharField(required=False, max_length=Stack._meta.get_field("name").max_length)

    def clean_name(self) -> str:
        return " ".join(self.cleaned_data["name"].split())
