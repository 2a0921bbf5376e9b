"""The in-app inbox."""

from typing import Any

from django.conf import settings
from django.db import connection
from django.db.models import Exists, Q, QuerySet

from stackviz.accounts.viewer import Viewer
from stackviz.notify.models import Message
from stackviz.stacks.models import Repository

_UNREAD_SQL: dict[tuple[int, ...], tuple[str, Any]] = {}  # by everything that it depends on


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
    """Every poll asks. Building the query costs more than running it, so its SQL is kept."""
    person = viewer.user
    if settings.HOSTED and not person:
        return 0
    rights = (person.pk, viewer.is_admin, person.is_local, *person.readable) if person else ()
    unread_sql = _UNREAD_SQL.get(rights)
    if unread_sql is None:
        unread = messages_for(viewer).filter(state=Message.State.UNREAD).values("pk")
        unread_sql = _UNREAD_SQL[rights] = unread.query.sql_with_params()
    sql, parameters = unread_sql
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT COUNT(*) FROM ({sql}) AS unread", parameters)
        return cursor.fetchone()[0]
