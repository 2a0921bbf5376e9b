"""Who is looking, and what they may see."""

from django.conf import settings
from django.db.models import Q
from django.utils.functional import cached_property

from stackviz.accounts.models import Person
from stackviz.sources import demo
from stackviz.stacks.models import Repository
from stackviz.sync.requests import token_owner

UNRESTRICTED = Q(private=False, private_imports=False)


def login_of(person: Person | None) -> str:
    """The GitHub login behind a person, or behind a local visitor. It may be unknown."""
    if person and not person.is_local:
        return person.login
    return "" if settings.HOSTED else token_owner()


class Viewer:
    def __init__(self, person: Person | None = None) -> None:
        admitted = (
            person is not None
            and person.is_local != settings.HOSTED
            and person.is_member
            and person.is_verified
        )
        self.user = person if admitted else None
        self.signed_in = self.user is not None
        self.is_admin = self.user is not None and self.user.is_admin

    @cached_property
    def login(self) -> str:
        return login_of(self.user)

    def login_in(self, repository: Repository | None) -> str:
        """Whose stacks are "Mine". In the demo, everyone plays the same invented person."""
        return demo.VIEWER if repository and repository.demo else self.login

    def can_read(self, repository: Repository) -> bool:
        if self.user:
            return self.user.has_access(repository)
        return not settings.HOSTED and not repository.restricted

    def readable(self, prefix: str) -> Q:
        """`can_read` as a filter: `Stack.objects.filter(viewer.readable("repository__"))`."""
        if self.user and self.user.is_local:
            return Q()
        granted = Q((f"{prefix}id__in", self.user.readable if self.user else []))
        if settings.HOSTED and not self.user:
            return granted
        if self.is_admin:
            granted |= Q((f"{prefix}github_id", None))
        return granted | Q((f"{prefix}private", False), (f"{prefix}private_imports", False))

    def repositories(self) -> list[Repository]:
        return self._repositories

    @cached_property
    def _repositories(self) -> list[Repository]:
        stored = Repository.objects.all()
        listed = (each for each in stored if self.can_read(each) and not each.refused)
        return sorted(listed, key=lambda repository: (repository.demo, repository.key))
