"""The buttons on a stack: watch, mute and snooze."""

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.views.decorators.http import require_POST

from stackviz.accounts import access
from stackviz.accounts.access import Request
from stackviz.accounts.redirects import back
from stackviz.notify import audience, channels, mutes
from stackviz.notify.forms import MUTE_LENGTHS, MuteForm
from stackviz.notify.models import Subscription, every_event
from stackviz.notify.wording.parts import clean
from stackviz.stacks import repositories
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
    return back(request, stack.get_absolute_url())


def _watch(request: Request, stack: Stack) -> None:
    """Watching always leads somewhere: to the inbox, if no other channel would hear of it."""
    mutes.watch(request.person, stack)
    subscriptions = Subscription.objects.select_related("channel__owner").filter(
        channel__owner=request.person,
        channel__enabled=True,
        scope=Subscription.Scope.WATCHED,
        repository_key__in=["", *repositories.own_names(stack.repository)],
    )
    if not any(
        set(each.events) - {"your_turn"} and audience.may_address(each.channel, stack.repository)
        for each in subscriptions
    ):
        inbox = channels.inbox_of(request.person)
        subscription = channels.subscribe(inbox, scope=Subscription.Scope.WATCHED)
        channels.set_events(subscription, {*subscription.events, *every_event()})
        messages.info(request, f"No channel heard of the stacks that you watch. {inbox} now does.")
    if not (stack.repository.followed or stack.repository.demo):
        warning = f"{stack.repository} is not synced from GitHub, so there will be no news of it."
        messages.warning(request, warning)


def _mute(request: Request, stack: Stack) -> None:
    form = MuteForm(request.POST)
    if not form.is_valid():
        messages.error(request, "Choose how long, and keep the note to 140 characters.")
        return
    mutes.mute(
        request.person,
        stack,
        by=request.viewer.login_in(request.repository),
        note=clean(form.cleaned_data["note"]),
        length=MUTE_LENGTHS[form.cleaned_data["length"]],
    )
