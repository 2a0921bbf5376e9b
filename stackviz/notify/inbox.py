"""The in-app inbox."""

from django.conf import settings
from django.db.models import QuerySet

from stackviz.accounts.viewer import Viewer
from stackviz.notify.models import Message


def messages_for(viewer: Viewer) -> QuerySet[Message]:
    """A person's inbox, less what they may no longer read. A local visitor gets the demo's."""
    if viewer.user:
        return Message.objects.filter(viewer.readable("repository__"), reader=viewer.user.pk)
    if settings.HOSTED:
        return Message.objects.none()
    return Message.objects.filter(repository__demo=True)


def unread_count(viewer: Viewer) -> int:
    return messages_for(viewer).filter(state=Message.State.UNREAD).count()
