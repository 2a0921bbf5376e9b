"""The in-app inbox."""

from django.conf import settings
from django.db.models import Exists, Q, QuerySet

from stackviz.accounts.viewer import Viewer
from stackviz.notify.models import Message
from stackviz.stacks.models import Repository


def messages_for(viewer: Viewer) -> QuerySet[Message]:
    """A person's inbox, less what they may no longer read. A local visitor gets the demo's."""
    # The demo is made anew every few hours, and must not keep ringing beside real news.
    real_data = Exists(Repository.objects.filter(demo=False, synced_at__isnull=False))
    messages = Message.objects.exclude(real_data, repository__demo=True)
    if viewer.user:
        own = messages.filter(reader=viewer.user.pk)
        limits = viewer.readable("repository__")
        return own.filter(limits | Q(repository=None)) if limits else own
    if settings.HOSTED:
        return Message.objects.none()
    return messages.filter(repository__demo=True)


def unread_count(viewer: Viewer) -> int:
    return messages_for(viewer).filter(state=Message.State.UNREAD).count()
