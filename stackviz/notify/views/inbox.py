from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from stackviz.accounts import access
from stackviz.accounts.access import Request
from stackviz.notify.inbox import messages_for
from stackviz.notify.models import Message

_PAGE = 50


def _newest(found: QuerySet[Message]) -> str:
    return str(found.values_list("pk", flat=True).first() or "")


@access.reader
@require_safe
def inbox(request: Request) -> HttpResponse:
    only_unread = "unread" in request.GET
    found = messages_for(request.viewer).select_related("repository").order_by("-pk")
    found = found.filter(state=Message.State.UNREAD) if only_unread else found
    if "newest" in request.GET and request.GET["newest"] == _newest(found):
        return HttpResponse(status=204)
    page = Paginator(found, _PAGE).get_page(request.GET.get("page"))
    return render(request, "notify/inbox.html", {"page": page, "only_unread": only_unread})


@access.reader
@require_safe
def open_message(request: Request, id: int) -> HttpResponse:
    message = get_object_or_404(messages_for(request.viewer), pk=id)
    if request.viewer.signed_in:
        Message.objects.filter(pk=message.pk).update(state=Message.State.READ)
    return redirect(message.notice.path)


@access.member
@require_POST
def mark_read(request: Request, id: int) -> HttpResponse:
    """Up to the newest message on the page, so that one which came since stays unread."""
    messages_for(request.viewer).filter(pk__lte=id).update(state=Message.State.READ)
    return redirect("inbox")
