from django.contrib.auth.backends import BaseBackend

from stackviz.accounts.models import Person


class SessionBackend(BaseBackend):
    """Finds a session's person. Every poll does, so it skips the ORM's query building."""

    def get_user(self, user_id: int) -> Person | None:
        found = Person.objects.raw("SELECT * FROM accounts_person WHERE id = %s", [user_id])
        return next(iter(found), None)
