"""The in-app inbox."""

from django.conf import settings
from django.db.models import Q, QuerySet

from stackviz.accounts.viewer import Viewer
from stackviz.notify.models import Message


def messages_for(viewer: Viewer) -> QuerySet[Message]:
    """A person's inbox, less what they may no longer read. A local visitor gets the demo's."""
    if viewer.user:
        own = Message.objects.filter(reader=viewer.user.pk)
        limits = viewer.readable("repository__")
        return own.filter(limits | Q(repository=None)) if limits else own
    if settings.HOSTED:
        return Message.objects.none()
    return Message.objects.filter(repository__demo=True)


def unread_count(viewer: Viewer) -> int:
    return messages_for(viewer).filter(state=Message.State.UNREAD).count()
