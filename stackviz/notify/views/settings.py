"""The page of channels and subscriptions."""

from django.conf import settings
from django.contrib import messages
from django.db import transaction
from django.db.models import Count, Q, QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from stackviz.accounts import access
from stackviz.accounts.access import Request
from stackviz.accounts.models import LOCAL_ID
from stackviz.accounts.viewer import login_of
from stackviz.errors import UserError
from stackviz.notify import audience, channels, delivery, mutes
from stackviz.notify.forms import EventsForm, SubscriptionForm
from stackviz.notify.models import Channel, Message, Subscription, Watch
from stackviz.notify.notice import EVENTS


def _managed(request: Request) -> QuerySet[Channel]:
    """A person's own channels. Administrators also look after those made from the shell."""
    own = Q(owner=request.person)
    from_shell = Q(owner__github_id=LOCAL_ID) & ~Q(kind=Channel.Kind.INBOX)
    return Channel.objects.filter(own | from_shell if request.viewer.is_admin else own)


def _back() -> HttpResponse:
    return redirect("notifications")


@access.member
@require_safe
def page(request: Request) -> HttpResponse:
    return _page(request)


def _page(request: Request, status: int = 200, **extra: object) -> HttpResponse:
    person, readable = request.person, request.viewer.readable("stack__repository__")
    channels.inbox_of(person)
    waiting = Count("messages", filter=Q(messages__state=Message.State.WAITING))
    listed = _managed(request).annotate(waiting=waiting).prefetch_related("subscriptions__team")
    context = {
        "channels": sorted(listed, key=lambda channel: (bool(channel.target), channel.pk)),
        "events": EVENTS,
        "form": SubscriptionForm(request.viewer, auto_id=False),
        "login": login_of(person),
        "can_mail": settings.EMAIL_CONFIGURED,
        "watches": Watch.objects.filter(readable, person=person, stack__open=True).select_related(
            "stack__repository"
        ),
        "mutes": mutes.active().filter(readable, person=person).select_related("stack__repository"),
    }
    return render(request, "notify/settings.html", context | extra, status=status)


@access.member
@require_POST
@never_cache
def add_channel(request: Request) -> HttpResponse:
    try:
        with transaction.atomic():
            channel, new = channels.add(request.person, request.POST.get("address", ""))
            if new:
                channels.subscribe_to_own(channel)
    except UserError as error:
        return _page(request, status=400, error=error)
    if new and channel.kind == Channel.Kind.WEBHOOK:
        return _page(request, show_secret_of=channel)
    messages.success(request, f"Added {channel}." if new else f"You already have {channel}.")
    return _back()


@access.member
@require_POST
def change_channel(request: Request, id: int) -> HttpResponse:
    channel = get_object_or_404(_managed(request), pk=id)
    match request.POST.get("action"):
        case "test":
            _test(request, channel)
        case "on":
            channels.switch_on(channel)
        case "off" if channel.target:
            delivery.switch_off(channel)
        case "remove" if channel.target:
            channel.delete()
            messages.success(request, f"Removed {channel}.")
    return _back()


def _test(request: Request, channel: Channel) -> None:
    if not channels.may_use(channel.owner, channel.kind, channel.target):
        messages.error(request, "Only an administrator can send to this address.")
    elif error := delivery.send_test(channel):
        messages.error(request, f"The test of {channel} failed. {error}")
    else:
        messages.success(request, f"Sent a test to {channel}.")


@access.member
@require_POST
def add_subscription(request: Request, id: int) -> HttpResponse:
    # Not the shell's channels, which hear of repositories that this person may not read.
    channel = get_object_or_404(Channel, pk=id, owner=request.person)
    form = SubscriptionForm(request.viewer, request.POST)
    if not form.is_valid():
        messages.error(request, "That team or repository is not here. Choose again.")
        return _back()
    stacks, key = form.cleaned_data["stacks"], form.cleaned_data["repository"]
    if key and not audience.may_hear(channel, form.repositories[key]):
        messages.error(request, "Only an administrator can send private news to a shared channel.")
        return _back()
    team = form.teams.get(stacks)
    channels.subscribe(
        channel, scope=Subscription.Scope.ALL if team else stacks, team=team, repo=key
    )
    return redirect(f"{reverse('notifications')}#channel-{channel.pk}")


@access.member
@require_POST
def change_subscription(request: Request, id: int) -> HttpResponse:
    subscription = get_object_or_404(Subscription, pk=id, channel__owner=request.person)
    form = EventsForm(request.POST)
    if "remove" in request.POST:
        subscription.delete()
    elif form.is_valid():
        subscription.events = form.cleaned_data["events"]
        subscription.save(update_fields=["events"])
        if request.htmx:
            return HttpResponse(status=204)
    return redirect(f"{reverse('notifications')}#channel-{subscription.channel_id}")


@access.public
@csrf_exempt  # the token is the proof, and a mail program's one-click POST carries no other
@require_http_methods(["GET", "HEAD", "POST"])
def unsubscribe(request: Request) -> HttpResponse:
    """A GET only asks, because mail scanners open every link."""
    token = request.GET.get("token", "")
    mailboxes = Channel.objects.filter(kind=Channel.Kind.EMAIL)
    channel = mailboxes.filter(secret=token).first() if token.isprintable() else None
    if channel and request.method == "POST":
        delivery.switch_off(channel)
        channel.enabled = False
    status = 200 if channel else 404
    return render(request, "notify/unsubscribe.html", {"channel": channel}, status=status)
