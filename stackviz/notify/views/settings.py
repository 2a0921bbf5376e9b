"""The page of channels and subscriptions, and the forms that are on it."""

from django.conf import settings
from django.contrib import messages
from django.db import transaction
from django.db.models import Count, Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from stackviz.accounts import access
from stackviz.accounts.access import Request
from stackviz.accounts.viewer import login_of
from stackviz.notify import channels, mutes
from stackviz.notify.forms import EventsForm, NewChannelForm, SubscriptionForm
from stackviz.notify.models import Channel, Message, Subscription, Watch

_SHOW_SECRET_OF = "show_secret_of"  # a session key, with a channel's id


@access.member
@require_safe
@never_cache
def page(request: Request) -> HttpResponse:
    return _render(request)


def _render(request: Request, refused: NewChannelForm | None = None) -> HttpResponse:
    person, readable = request.person, request.viewer.readable("stack__repository__")
    channels.inbox_of(person)
    waiting = Q(messages__state=Message.State.WAITING)
    listed = channels.managed_by(person).annotate(
        waiting=Count(
            "messages", filter=waiting & request.viewer.readable("messages__repository__")
        )
    )
    listed = listed.select_related("owner").prefetch_related("subscriptions__team")
    watches = Watch.objects.filter(readable, person=person, stack__open=True)
    context = {
        "channels": sorted(listed, key=lambda channel: (bool(channel.target), channel.pk)),
        "new_webhook": person.channels.filter(pk=request.session.pop(_SHOW_SECRET_OF, 0)).first(),
        "subscription_form": SubscriptionForm(request.viewer),
        "new": NewChannelForm.of_each_kind(person) | ({refused.kind: refused} if refused else {}),
        "login": login_of(person),
        "can_mail": settings.EMAIL_CONFIGURED,
        "watches": watches.select_related("stack__repository"),
        "mutes": mutes.active().filter(readable, person=person).select_related("stack__repository"),
    }
    return render(request, "notify/settings.html", context, status=400 if refused else 200)


@access.member
@require_POST
@never_cache
def add_channel(request: Request) -> HttpResponse:
    form = NewChannelForm(request.person, request.POST.get("kind", ""), request.POST)
    if not form.is_valid():
        return _render(request, refused=form)
    with transaction.atomic():
        channel, new = channels.add(request.person, **form.cleaned_data)
        if new:
            channels.subscribe_to_own(channel)
    messages.success(request, f"{channel} is connected. Send it a test to make sure.")
    if channel.kind != Channel.Kind.WEBHOOK:
        return redirect("notifications")
    # Also when it is not new: after a double click, only the second answer is seen.
    request.session[_SHOW_SECRET_OF] = channel.pk
    # A URL of its own starts the page at the top, where the secret is.
    return redirect(reverse("notifications", query={"added": channel.pk}))


@access.member
@require_POST
def add_subscription(request: Request, id: int) -> HttpResponse:
    # Not the shell's channels, which hear of repositories that this person may not read.
    channel = get_object_or_404(Channel, pk=id, owner=request.person)
    form = SubscriptionForm(request.viewer, channel, request.POST)
    if form.is_valid():
        subscription = channels.subscribe(channel, **form.filters())
        messages.success(request, f"{channel} is subscribed to “{subscription}”.")
    for errors in form.errors.values():
        messages.error(request, str(errors[0]))
    return redirect("notifications")


@access.member
@require_POST
def change_subscription(request: Request, id: int) -> HttpResponse:
    subscription = get_object_or_404(Subscription, pk=id, channel__owner=request.person)
    form = EventsForm(request.POST)
    if "remove" in request.POST:
        subscription.delete()
        messages.success(request, f"{subscription.channel} is unsubscribed from “{subscription}”.")
    elif form.is_valid():
        channels.set_events(subscription, form.cleaned_data["events"])
    return redirect("notifications")
