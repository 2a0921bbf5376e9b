"""What open ghstack PRs stand on: the commits of `gh/USER/N/orig`."""

import re

from stackviz.rules.branches import ghstack_role, is_release
from stackviz.snapshot import Ancestry, OrigCommit, PullSnapshot
from stackviz.sources.github import batches
from stackviz.sources.github.answer import Json, dig, next_cursor, nodes
from stackviz.sources.github.client import optional
from stackviz.sources.github.queries import PAGE, REPOSITORY, first, quoted
from stackviz.sources.github.reads import Batch, Query
from stackviz.sources.github.remote import Remote
from stackviz.sources.github.results import Result, joined

_FIRST_LOOK = 10  # most stacks are shallower, and the rest of the page is the trunk's
_DEEPEST = 500
_RELEASES_TRIED = 6
_HISTORY = ("compare", "headTarget", "history")
_RELEASE_WORDS = ("release", "stable", "lts", ".x")  # GitHub finds branches by a part of their name
_RELEASE_SEARCHES = " ".join(
    f'by{index}: refs(refPrefix: "refs/heads/", query: "{word}", last: 100) {{ nodes {{ name }} }}'
    for index, word in enumerate(_RELEASE_WORDS)
)
_TOPIC = re.compile(r"/(?!v?[0-9])")  # "release/fix-notes" is someone's work, not a version
_BY_GHSTACK = re.compile(r"^(?:ghstack-source-id|Pull-Request):", re.MULTILINE)

ANCESTRY = Batch(
    name="Ancestry",
    gives="the order of ghstack's commits",
    needs="Contents",
    largest=80,
    example=lambda example: _comparison(example.trunk, example.head_ref, _FIRST_LOOK),
)
DEEP_ANCESTRY = Batch(
    name="DeepAncestry",
    belongs_to=ANCESTRY,
    largest=40,
    example=lambda example: _comparison(example.trunk, example.head_ref, 100),
)
RELEASES = Query(
    name="Releases",
    gives="release branches",
    needs="Contents",
    fields=f"{REPOSITORY} {{ {_RELEASE_SEARCHES} }}",
)


def add_ancestry(remote: Remote, trunk: str, snapshots: list[PullSnapshot]) -> set[int]:
    """Set `ancestry` on the open ghstack PRs. Returns those to ask about again."""
    pulls = {pull.number: pull for pull in snapshots if trunk and pull.state == "OPEN"}
    origs = {
        number: orig
        for number, pull in pulls.items()
        if (orig := orig_branch(pull.head_ref or "", from_fork=bool(pull.from_fork)))
    }
    fields = {number: _comparison(trunk, orig, _FIRST_LOOK) for number, orig in origs.items()}
    results = batches.each(remote, ANCESTRY, fields)
    deep = {n: ahead for n in origs if (ahead := _ahead_by(results[n]) or 0) >= _FIRST_LOOK}
    pages = {number: [results[number]] for number in origs} | batches.each_paged(
        remote,
        DEEP_ANCESTRY,
        deep,
        lambda n, after: _comparison(trunk, origs[n], min(100, deep[n] + 1), after),
        _until_the_trunk,
    )
    ancestries = {n: found for n in origs if (found := _ancestry(trunk, pages[n]))}
    _cut_at_releases(remote, origs, ancestries)
    for number, ancestry in ancestries.items():
        pulls[number].ancestry = ancestry
    return {n for n in origs if n not in ancestries and any(page.damaged for page in pages[n])}


def orig_branch(head_ref: str, *, from_fork: bool) -> str | None:
    if not from_fork and ghstack_role(head_ref) == "head":
        return head_ref.removesuffix("head") + "orig"
    return None


def _comparison(trunk: str, branch: str, size: int = 0, after: str | None = None) -> str:
    """How far `branch` is ahead of `trunk`, and its last `size` commits."""
    commits = f"""headTarget {{ ... on Commit {{ history({first(after, size)}) {{
      {PAGE} nodes {{ oid message tree {{ oid }} }} }} }} }}"""
    return f"""ref(qualifiedName: {quoted(f"refs/heads/{trunk}")}) {{
      compare(headRef: {quoted(branch)}) {{ aheadBy {commits if size else ""} }} }}"""


def _ahead_by(result: Result) -> int | None:
    return dig(result.value, "compare", "aheadBy")


def _until_the_trunk(number: int, pages: list[Result]) -> str | None:
    enough = len(joined(pages, *_HISTORY) or []) > min(_DEEPEST, _ahead_by(pages[0]) or 0)
    return None if enough else next_cursor(dig(pages[-1].value, *_HISTORY))


def _ancestry(trunk: str, pages: list[Result]) -> Ancestry | None:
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
    fields = {(n, name): _comparison(name, origs[n]) for n in doubtful for name in releases}
    for (number, release), result in batches.each(remote, ANCESTRY, fields).items():
        ancestry, ahead_by = ancestries[number], _ahead_by(result)
        if ancestry.commits and ahead_by is not None and ahead_by < len(ancestry.commits):
            ancestry.trunk, ancestry.base_sha = release, ancestry.commits[ahead_by].oid
            del ancestry.commits[ahead_by:]


def _release_branches(remote: Remote) -> list[str]:
    """The newest few, by version."""
    searches: Json = {}
    with optional():
        searches = dig(remote.ask(RELEASES).data, "repository") or {}
    found = {ref["name"] for refs in searches.values() for ref in nodes(refs) or []}
    names = sorted(name for name in found if is_release(name) and not _TOPIC.search(name))
    names.sort(key=lambda name: [int(part) for part in re.findall(r"[0-9]+", name)])
    return names[-_RELEASES_TRIED:]
