"""Ways for a test to be somebody."""

from contextlib import contextmanager
from datetime import timedelta

from django.conf import settings
from django.test import override_settings
from django.utils import timezone

from stackviz.accounts.models import Person
from stackviz.stacks.models import Repository

SITE = "http://localhost"


def sign_in(client, person=None):
    """Sign a test client in, as the local administrator unless told otherwise."""
    client.force_login(person or Person.local())
    return client


@contextmanager
def hosted(**changes):
    """Settings of a server that admits the organisation `acme`, with `root` as administrator."""
    values = {
        "HOSTED": True,
        "SITE_URL": SITE,
        "OAUTH_CLIENT_ID": "client-id",
        "OAUTH_CLIENT_SECRET": "client-secret",
        "ALLOWED_ORGS": {"acme"},
        "ADMIN_LOGINS": {"root"},
    }
    with (
        override_settings(MIDDLEWARE=settings.MIDDLEWARE + settings.ALLAUTH_MIDDLEWARE),
        override_settings(INSTALLED_APPS=settings.INSTALLED_APPS + settings.ALLAUTH_APPS),
        override_settings(**values | changes),
    ):
        yield


def member(login, *, reads=(), **fields):
    """Someone whom GitHub has just vouched for, with access to the private repositories `reads`."""
    values = {
        "github_id": 1000 + Person.objects.count(),
        "claimed_logins": [login],
        "email": f"{login}@example.com",
        "sealed_tokens": "sealed",
        "organisations": ["acme"],
        "has_repo_scope": True,
        "readable": [repository.pk for repository in reads],
        "unreadable": [
            each.pk for each in Repository.objects.all() if each.restricted and each not in reads
        ],
        "verified_until": timezone.now() + timedelta(minutes=10),
    }
    return Person.objects.create(login=login, **values | fields)
