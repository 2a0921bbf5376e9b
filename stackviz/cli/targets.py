"""What `show`, `wait` and the MCP tools take as the name of a PR."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from stackviz.cli.checkout.local import Checkout
from stackviz.cli.checkout.matching import LocalStack, local_stack
from stackviz.cli.checkout.pushes import Pushes
from stackviz.cli.readers import Reader, Wanted
from stackviz.cli.readers.lookup import look_up
from stackviz.errors import UserError
from stackviz.formats import commits as messages
from stackviz.formats.pull_names import parse_pull_name
from stackviz.logs import redact
from stackviz.stacks import public
from stackviz.stacks.repositories import parse_name


@dataclass(frozen=True)
class Target:
    repo: str
    number: int


class Targets:
    """Reads URLs, `owner/name#N`, and in a checkout bare numbers and git revisions."""

    def __init__(self, reader: Reader, folder: Path = Path()) -> None:
        self._reader, self._folder = reader, folder

    @cached_property
    def checkout(self) -> Checkout | None:
        return Checkout.find(self._folder)

    def parse(self, words: list[str]) -> list[Target]:
        """The first word may name the repository of the numbers after it."""
        repo = self._repository(words[0]) if words else None
        if repo and len(words) == 1:
            raise UserError(f"Add the number of a PR after {repo}, or give the PR's URL.")
        return [self._target(word.strip(), repo) for word in (words[1:] if repo else words)]

    def pulls(self, words: list[str], warn: Callable[[str], None]) -> list[public.Pull]:
        """In the order asked. Raises UserError unless all of them are found."""
        targets = self.parse(words)
        pulls: dict[Target, public.Pull] = {}
        for repo in dict.fromkeys(target.repo for target in targets):
            wanted = Wanted(repo, numbers=[each.number for each in targets if each.repo == repo])
            found = look_up(self._reader, wanted, self.pushes.unseen if self.pushes else None)
            pulls |= {Target(repo, pull.number): pull for pull in found.pulls}
            if missing := [n for n in wanted.numbers if Target(repo, n) not in pulls]:
                raise found.error(self._reader, missing[0])
            if found.problem:
                warn(found.warning)
        return [pulls[target] for target in targets]

    def repositories(
        self, text: str | None, warn: Callable[[str], None]
    ) -> list[public.Repository]:
        """The one that is named, or else the checkout's, or else all."""
        name = parse_name(text) if text else self.checkout and self.checkout.repo
        if name and (repository := self._reader.repository(name)):
            return [repository]
        if name and text:
            raise self._reader.not_stored(name)
        if name:
            warn(str(self._reader.not_stored(name)))
        return self._reader.repositories()

    def local_stack(self) -> LocalStack:
        """Raises NoCheckout, with the reason, where there is none."""
        return local_stack(self.checkout or Checkout(self._folder), self._reader)

    @property
    def pushes(self) -> Pushes | None:
        return Pushes(self.checkout) if self.checkout else None

    def _repository(self, word: str) -> str | None:
        if parse_pull_name(word):
            return None
        try:
            name = parse_name(word)
        except UserError:
            return None
        # "origin/main" looks like one too.
        return name if not self._resolve(word) or self._reader.repository(name) else None

    def _target(self, word: str, repo: str | None) -> Target:
        named = parse_pull_name(word)
        if named and named.repository:
            return Target(parse_name(named.repository), named.number)
        if named:
            if repo := repo or (self.checkout.repo if self.checkout else None):
                return Target(repo, named.number)
            raise UserError(f"Outside a checkout, name the repository: OWNER/REPO {named.number}")
        if sha := self._resolve(word):
            return self._pull_of(word, sha)
        other = "or a git revision" if self.checkout else "and this folder is not a checkout"
        raise UserError(f"{redact(word)[:100]!r} is not a PR's number or URL, {other}.")

    def _resolve(self, revision: str) -> str | None:
        return self.checkout.git.resolve(revision) if self.checkout else None

    def _pull_of(self, revision: str, sha: str) -> Target:
        """A commit of the checked-out stack, of another stack, or one that landed."""
        checkout = self.checkout
        if not checkout or sha not in {commit.sha for commit in checkout.commits}:
            checkout = Checkout(self._folder, sha)
        if not checkout.commits:
            [commit] = checkout.git.commits(sha, not_in=[], limit=1)
            if lands := messages.parse_commit(commit.message, {checkout.repo.lower()}).lands:
                return Target(checkout.repo, lands[0])
            raise UserError(f"{revision} is on the trunk, and its message names no PR.")
        local = local_stack(checkout, self._reader)
        if number := next(commit.pull for commit in local.commits if commit.sha == sha):
            return Target(checkout.repo, number)
        raise local.found.problem or UserError(f"{revision} has not been submitted as a PR.")
