"""People, their credentials and their teams."""

import secrets

from django.conf import settings
from django.contrib.auth.base_user import AbstractBaseUser
from django.db import models
from django.utils import timezone

from stackviz.stacks.models import Repository

LOCAL_ID = 0  # no GitHub account has it


def new_session_salt() -> str:
    return secrets.token_urlsafe(32)


class Person(AbstractBaseUser):
    """A GitHub account, or the local user: whoever has a shell on this machine."""

    # Nobody has a password. Django ties sessions to this column, so a new value ends them all.
    password = models.CharField(max_length=128, default=new_session_salt)
    github_id = models.BigIntegerField(unique=True)
    login = models.CharField(max_length=100, default="")
    # Logins change hands, so each one counts only for the account that first signed in with it.
    claimed_logins = models.JSONField(default=list)
    email = models.EmailField(default="")  # verified by GitHub
    sealed_tokens = models.TextField(default="")  # encrypted; empty once access is lost
    has_repo_scope = models.BooleanField(default=False)  # whether their sign-in asked for it
    organisations = models.JSONField(default=list)  # those of theirs that this server admits
    # Ids of restricted repositories. GitHub has not answered yet for one that is in neither list.
    readable = models.JSONField(default=list)
    unreadable = models.JSONField(default=list)
    access_problem = models.TextField(default="")  # what went wrong in the last check
    verified_until = models.DateTimeField(null=True)  # when GitHub's last answer grows too old
    check_at = models.DateTimeField(null=True)
    version = models.BigIntegerField(default=0)  # moves when only this person's pages change

    USERNAME_FIELD = "github_id"

    def __str__(self) -> str:
        return self.login or "the local user"

    @classmethod
    def local(cls) -> "Person":
        return cls.objects.get_or_create(github_id=LOCAL_ID)[0]

    @property
    def is_local(self) -> bool:
        return self.github_id == LOCAL_ID

    @property
    def is_admin(self) -> bool:
        return self.is_local or self.named_in(settings.ADMIN_LOGINS)

    @property
    def is_member(self) -> bool:
        """Whether they belonged here when GitHub last answered."""
        if self.is_local:
            return True
        return bool(settings.HOSTED and self.sealed_tokens) and (
            self.named_in(settings.ALLOWED_LOGINS | settings.ADMIN_LOGINS)
            or not settings.ALLOWED_ORGS.isdisjoint(self.organisations)
        )

    @property
    def is_verified(self) -> bool:
        """Whether that answer is recent enough to act on."""
        return self.is_local or bool(self.verified_until and self.verified_until > timezone.now())

    def named_in(self, names: set[str]) -> bool:
        return not names.isdisjoint([f"id:{self.github_id}", *self.claimed_logins])

    def has_access(self, repository: Repository) -> bool:
        if self.is_local or not repository.restricted or repository.pk in self.readable:
            return True
        return self.is_admin and repository.github_id is None  # imported, or only just followed

    def access_is_unknown(self, repository: Repository) -> bool:
        """They have no access for now, but only because GitHub has yet to say."""
        return not self.has_access(repository) and repository.pk not in self.unreadable


class SignInLink(models.Model):
    digest = models.CharField(max_length=64, primary_key=True)
    expires_at = models.DateTimeField()


class PersonalToken(models.Model):
    person = models.ForeignKey(Person, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=80)
    digest = models.CharField(max_length=64, unique=True)
    form_digest = models.CharField(max_length=64, null=True, unique=True)  # see `new_token`
    created_at = models.DateTimeField(default=timezone.now)
    used_on = models.DateField(null=True)


class Team(models.Model):
    name = models.CharField(max_length=60)
    slug = models.SlugField(max_length=60, unique=True, allow_unicode=True)
    logins = models.JSONField(default=list)  # lower case
    github_team = models.CharField(max_length=200, default="")  # "org/slug", to keep in step with
    sync_at = models.DateTimeField(null=True)
    synced_at = models.DateTimeField(null=True)
    sync_error = models.TextField(default="")

    class Meta:
        ordering = ["slug"]

    def __str__(self) -> str:
        return self.name
