"""The buttons on a stack: watch, mute and snooze."""

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.views.decorators.http import require_POST

from stackviz.accounts import access
from stackviz.accounts.access import Request
from stackviz.accounts.redirects import back
from stackviz.notify import channels, mutes, wording
from stackviz.notify.forms import MUTE_LENGTHS, MuteForm
from stackviz.notify.models import Subscription
from stackviz.stacks.models import Stack


@access.member
@require_POST
def change(request: Request, owner: str, repo: str, id: int) -> HttpResponse:
    stack = Stack.by_any_id(id, [request.repository])
    if not stack:
        raise Http404
    match request.POST.get("action", "mute"):
        case "watch":
            _watch(request, stack)
        case "unwatch":
            mutes.unwatch(request.person, stack)
        case "mute":
            _mute(request, stack)
        case "unmute":
            mutes.unmute(request.person, stack)
    return back(request, f"/{request.repository.name}/stack/{stack.pk}")


def _watch(request: Request, stack: Stack) -> None:
    mutes.watch(request.person, stack)
    inbox, watched = channels.inbox_of(request.person), Subscription.Scope.WATCHED
    if not Subscription.objects.filter(channel__owner=request.person, scope=watched).exists():
        channels.subscribe(inbox, scope=watched)


def _mute(request: Request, stack: Stack) -> None:
    form = MuteForm(request.POST)
    if not form.is_valid():
        messages.error(request, "Choose how long, and keep the note to 140 characters.")
        return
    mutes.mute(
        request.person,
        stack,
        by=request.viewer.login_in(request.repository),
        note=wording.clean(form.cleaned_data["note"]),
        length=MUTE_LENGTHS[form.cleaned_data["length"]],
    )
