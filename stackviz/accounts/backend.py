from django.contrib.auth.backends import BaseBackend

from stackviz.accounts.models import Person


class SessionBackend(BaseBackend):
    """Finds a session's person. Nobody signs in with a password."""

    def get_user(self, user_id: int) -> Person | None:
        try:
            return Person.objects.get(pk=user_id)
        except Person.DoesNotExist:
            return None
