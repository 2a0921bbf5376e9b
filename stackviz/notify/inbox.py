"""The in-app inbox."""

from django.db.models import Q, QuerySet

from stackviz.accounts.viewer import Viewer
from stackviz.notify.models import Message


def messages_for(viewer: Viewer) -> QuerySet[Message]:
    """A person's inbox, less what they may no longer read. A local visitor gets the demo's."""
    readable = viewer.repositories()
    # The demo is made anew every few hours, and must not keep ringing beside real news.
    if any(each.synced_at and not each.demo for each in readable):
        readable = [each for each in readable if not each.demo]
    if not viewer.user:
        return Message.objects.filter(repository__in=[each.pk for each in readable if each.demo])
    about = Q(repository__in=[each.pk for each in readable]) | Q(repository=None)
    return Message.objects.filter(about, reader=viewer.user.pk)


def unread_count(viewer: Viewer) -> int:
    return messages_for(viewer).filter(state=Message.State.UNREAD).count()
