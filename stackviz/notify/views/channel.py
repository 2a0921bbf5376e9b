"""One channel: naming, testing, switching and deleting it."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods, require_POST

from stackviz.accounts import access
from stackviz.accounts.access import Request
from stackviz.notify import channels, delivery
from stackviz.notify.forms import ChannelForm
from stackviz.notify.models import Channel


@access.member
@require_POST
def change(request: Request, id: int) -> HttpResponse:
    channel = get_object_or_404(channels.managed_by(request.person), pk=id)
    match request.POST.get("action"):
        case "test":
            _test(request, channel)
        case "on":
            channels.switch_on(channel)
        case "off" if channel.kind != Channel.Kind.INBOX:
            delivery.switch_off(channel)
    return redirect("notifications")


def _test(request: Request, channel: Channel) -> None:
    if not channels.may_use(channel.owner, channel.kind, channel.target):
        messages.error(request, "Only an administrator can send to this address.")
    elif error := delivery.send_test(channel):
        messages.error(request, f"The test of {channel} failed. {error}")
    else:
        messages.success(request, f"Sent a test to {channel}.")


@access.member
@require_http_methods(["GET", "HEAD", "POST"])
def edit(request: Request, id: int) -> HttpResponse:
    channel = get_object_or_404(channels.managed_by(request.person), pk=id)
    form = ChannelForm(request.POST if request.method == "POST" else None, instance=channel)
    if form.is_valid():
        messages.success(request, f"Saved {form.save()}.")
        return redirect("notifications")
    context = {"channel": channel, "form": form}
    return render(request, "notify/edit_channel.html", context, status=400 if form.errors else 200)


@access.member
@require_http_methods(["GET", "HEAD", "POST"])
def delete(request: Request, id: int) -> HttpResponse:
    """A GET asks for confirmation."""
    deletable = channels.managed_by(request.person).exclude(kind=Channel.Kind.INBOX)
    channel = get_object_or_404(deletable, pk=id)
    if request.method != "POST":
        return render(request, "notify/delete_channel.html", {"channel": channel})
    channel.delete()
    messages.success(request, f"Deleted {channel}.")
    return redirect("notifications")


@access.public
@csrf_exempt  # the token is the proof, and a mail program's one-click POST carries no other
@require_http_methods(["GET", "HEAD", "POST"])
def unsubscribe(request: Request) -> HttpResponse:
    """A GET only asks, because mail scanners open every link. RFC 8058 forbids a redirect."""
    token = request.GET.get("token", "")
    mailboxes = Channel.objects.filter(kind=Channel.Kind.EMAIL)
    channel = mailboxes.filter(secret=token).first() if token.isprintable() else None
    if channel and request.method == "POST":
        delivery.switch_off(channel)
        channel.enabled = False
    status = 200 if channel else 404
    return render(request, "notify/unsubscribe.html", {"channel": channel}, status=status)
