"""Which GitHub repositories a checkout's remotes stand for."""

import re
from dataclasses import dataclass

from stackviz.cli.checkout.git import Git

_NAME = r"(?P<repo>\w[\w-]{0,59}/(?!\.++$)[\w.-]{1,100}?)(?:\.git)?/*"
_FORMS = [
    re.compile(form, re.ASCII)
    for form in (
        rf"(?!file:)[\w+]+://(?:[^/]*@)?(?P<host>[^/@]+)/(?:.*/)?{_NAME}",
        rf"(?:[^/]*@)?(?P<host>[^/@:]{{2,}}):(?!//)/?{_NAME}",  # as scp writes it, or an alias
        rf".*/(?P<host>github\.[\w.]+)/{_NAME}",  # a mirror on disk
    )
]
_OTHER_SERVICES = re.compile(r"gitlab|bitbucket|codeberg|gitee|huggingface|dev\.azure|sr\.ht")
_PREFERRED = ["upstream", "github", "origin"]  # as the `gh` command prefers them


@dataclass(frozen=True)
class Remote:
    name: str
    repo: str  # owner/name


def repository_in(url: str) -> str | None:
    """Any host may be GitHub's, since it can be an Enterprise server or an alias for ssh."""
    match = next(filter(None, (form.fullmatch(url[:1000]) for form in _FORMS)), None)
    return match["repo"] if match and not _OTHER_SERVICES.search(match["host"].lower()) else None


def github_remotes(git: Git) -> list[Remote]:
    """The one that most likely takes the PRs comes first."""
    config = git.config(r"^remote\..*\.(url|gh-resolved)$")
    # `git remote` applies insteadOf, which can expand a short name or lead to a mirror.
    listed = (line.partition("\t") for line in git.lines("remote", "--verbose"))
    expanded = {
        name: rest.partition(" (fetch)")[0] for name, _, rest in listed if "(fetch)" in rest
    }
    remotes = []
    for name, url in expanded.items():
        written = config.get(f"remote.{name}.url", "")
        urls = [written, url] if "github." in written else [url, written]
        if repo := next(filter(None, map(repository_in, urls)), None):
            remotes.append(Remote(name, repo))

    def rank(remote: Remote) -> tuple[bool, int]:
        is_default = config.get(f"remote.{remote.name}.gh-resolved") == "base"
        return not is_default, [*_PREFERRED, remote.name].index(remote.name)

    return sorted(remotes, key=rank)
