from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from stackviz.accounts import access
from stackviz.accounts.access import Request
from stackviz.notify.inbox import messages_for
from stackviz.notify.models import Message

_PAGE = 50


@access.reader
@require_safe
def inbox(request: Request) -> HttpResponse:
    only_unread = "unread" in request.GET
    everything = messages_for(request.viewer).select_related("repository").order_by("-pk")
    unread = everything.filter(state=Message.State.UNREAD)
    context = {
        "page": Paginator(unread if only_unread else everything, _PAGE).get_page(
            request.GET.get("page")
        ),
        "only_unread": only_unread,
        "newest_unread": unread.values_list("pk", flat=True).first(),
    }
    return render(request, "notify/inbox.html", context)


@access.reader
@require_safe
def open_message(request: Request, id: int) -> HttpResponse:
    message = get_object_or_404(messages_for(request.viewer), pk=id)
    if request.viewer.signed_in and request.method == "GET":
        Message.objects.filter(pk=message.pk).update(state=Message.State.READ)
    return redirect(message.notice.path)


@access.member
@require_POST
def mark_read(request: Request, id: int) -> HttpResponse:
    """Up to the newest message when the page was drawn, so that a later one stays unread."""
    messages_for(request.viewer).filter(pk__lte=id).update(state=Message.State.READ)
    return redirect("inbox")
