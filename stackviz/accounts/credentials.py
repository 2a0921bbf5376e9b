"""Sign-in links and personal tokens. Only their digests are stored."""

import hashlib
import secrets
from datetime import timedelta

from django.utils import timezone

from stackviz.accounts import address
from stackviz.accounts.models import Person, PersonalToken, SignInLink

LINK_MINUTES = 15


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


def new_link(site: str = "") -> str:
    """An address that signs the local user in, once."""
    secret, now = secrets.token_urlsafe(32), timezone.now()
    SignInLink.objects.filter(expires_at__lt=now).delete()
    SignInLink.objects.create(
        digest=_digest(secret), expires_at=now + timedelta(minutes=LINK_MINUTES)
    )
    # In the query, because logs record paths.
    return f"{site or address.site()}/-/login?token={secret}"


def spend_link(secret: str) -> bool:
    links = SignInLink.objects.filter(digest=_digest(secret), expires_at__gt=timezone.now())
    return links.delete()[0] > 0


def new_token(person: Person, name: str) -> str:
    secret = f"svz_{secrets.token_urlsafe(32)}"
    PersonalToken.objects.create(person=person, name=name, digest=_digest(secret))
    return secret


def token_holder(secret: str) -> Person | None:
    token = PersonalToken.objects.select_related("person").filter(digest=_digest(secret)).first()
    if not token:
        return None
    today = timezone.localdate()
    if token.used_on != today:
        PersonalToken.objects.filter(pk=token.pk).update(used_on=today)
    return token.person
