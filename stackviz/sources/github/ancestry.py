"""What open PRs stand on: the commits of `gh/USER/N/orig`, or else the base branch's commit."""

import re

from stackviz.rules.branches import ghstack_role
from stackviz.snapshot import Ancestry, OrigCommit, PullSnapshot
from stackviz.sources.github import queries
from stackviz.sources.github.answer import dig, next_cursor, nodes
from stackviz.sources.github.client import optional
from stackviz.sources.github.remote import Part, Remote, joined

_FIRST_LOOK = 10  # most stacks are shallower, and the rest of the page is the trunk's
_DEEPEST = 500
_RELEASES_TRIED = 6
_HISTORY = ("compare", "headTarget", "history")
_RELEASE = re.compile(r"releases?(?:[/-]v?[0-9][\w.-]*)?")
_BY_GHSTACK = re.compile(r"^(?:ghstack-source-id|Pull-Request):", re.MULTILINE)


def add_ancestry(remote: Remote, trunk: str, snapshots: list[PullSnapshot]) -> set[int]:
    """Set `ancestry` or `base_sha` on the open PRs. Returns those to ask about again."""
    pulls = {pull.number: pull for pull in snapshots if pull.state == "OPEN"}
    origs = {number: orig for number, pull in pulls.items() if trunk and (orig := _orig(pull))}
    fields = {number: queries.pull(number, "baseRefOid") for number in pulls} | {
        number: queries.comparison(trunk, orig, _FIRST_LOOK) for number, orig in origs.items()
    }
    parts = remote.each(queries.ANCESTRY, fields)
    deep = {n: ahead for n in origs if (ahead := _ahead_by(parts[n]) or 0) >= _FIRST_LOOK}
    pages = {number: [parts[number]] for number in origs} | remote.each_paged(
        queries.DEEP_ANCESTRY,
        deep,
        lambda n, after: queries.comparison(trunk, origs[n], min(100, deep[n] + 1), after),
        _until_the_trunk,
    )
    ancestries = {n: found for n in origs if (found := _ancestry(trunk, pages[n]))}
    _cut_at_releases(remote, origs, ancestries)
    for number, pull in pulls.items():
        pull.ancestry = ancestries.get(number)
        pull.base_sha = dig(parts[number].value, "baseRefOid")
    return {n for n in origs if n not in ancestries and any(page.damaged for page in pages[n])}


def _orig(pull: PullSnapshot) -> str | None:
    if pull.head_ref and not pull.from_fork and ghstack_role(pull.head_ref) == "head":
        return pull.head_ref.removesuffix("head") + "orig"
    return None


def _ahead_by(part: Part) -> int | None:
    return dig(part.value, "compare", "aheadBy")


def _until_the_trunk(number: int, pages: list[Part]) -> str | None:
    enough = len(joined(pages, *_HISTORY) or []) > min(_DEEPEST, _ahead_by(pages[0]) or 0)
    return None if enough else next_cursor(dig(pages[-1].value, *_HISTORY))


def _ancestry(trunk: str, pages: list[Part]) -> Ancestry | None:
    if (pages[0].value or {}).get("compare", ...) is None:
        return Ancestry(commits=None)
    ahead_by, history = _ahead_by(pages[0]), joined(pages, *_HISTORY)
    if ahead_by is None or history is None:
        return None
    commits = [
        OrigCommit(oid=commit["oid"], tree=commit["tree"]["oid"], message=commit["message"])
        for commit in history[:ahead_by]
    ]
    return Ancestry(commits=commits, trunk=trunk, base_sha=dig(history, ahead_by, "oid"))


def _cut_at_releases(
    remote: Remote, origs: dict[int, str], ancestries: dict[int, Ancestry]
) -> None:
    """A commit that ghstack did not write suggests a stack on a release branch."""
    doubtful = [
        number
        for number, ancestry in ancestries.items()
        if not all(_BY_GHSTACK.search(commit.message) for commit in ancestry.commits or [])
    ]
    releases = _release_branches(remote) if doubtful else []
    fields = {(n, name): queries.comparison(name, origs[n]) for n in doubtful for name in releases}
    for (number, release), part in remote.each(queries.ANCESTRY, fields).items():
        ancestry, ahead_by = ancestries[number], _ahead_by(part)
        if ancestry.commits and ahead_by is not None and ahead_by < len(ancestry.commits):
            ancestry.trunk, ancestry.base_sha = release, ancestry.commits[ahead_by].oid
            del ancestry.commits[ahead_by:]


def _release_branches(remote: Remote) -> list[str]:
    """The newest few, by version."""
    refs = None
    with optional():
        refs = nodes(dig(remote.ask(queries.RELEASES).data, "repository", "refs"))
    names = [ref["name"] for ref in refs or [] if _RELEASE.fullmatch(ref["name"])]
    names.sort(key=lambda name: [int(part) for part in re.findall(r"[0-9]+", name)])
    return names[-_RELEASES_TRIED:]
