"""Sign-in links and personal tokens. Only their digests are stored."""

import hashlib
import secrets
from datetime import datetime, timedelta

from django.urls import reverse
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.http import urlsafe_base64_encode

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
    return (site or address.site()) + reverse("sign-in", query={"token": secret})


def spend_link(secret: str) -> bool:
    links = SignInLink.objects.filter(digest=_digest(secret), expires_at__gt=timezone.now())
    return links.delete()[0] > 0


def new_token(person: Person, name: str, form_key: str = "") -> str:
    """A form that is sent twice, as by a double click, has one key and makes one token."""
    form_key, now = f"{person.pk}:{name}:{form_key or secrets.token_urlsafe(32)}", timezone.now()
    token, _ = person.tokens.get_or_create(
        form_digest=_digest(form_key),
        defaults={"name": name, "created_at": now, "digest": _digest(_secret(form_key, now))},
    )
    return _secret(form_key, token.created_at)


def _secret(form_key: str, created_at: datetime) -> str:
    """With the time, so that sending an old form again does not bring a revoked token back."""
    made = salted_hmac(form_key, str(created_at.timestamp()), algorithm="sha256")
    return f"svz_{urlsafe_base64_encode(made.digest())}"


def token_holder(secret: str) -> Person | None:
    token = PersonalToken.objects.select_related("person").filter(digest=_digest(secret)).first()
    if not token:
        return None
    today = timezone.localdate()
    if token.used_on != today:
        PersonalToken.objects.filter(pk=token.pk).update(used_on=today)
    return token.person
