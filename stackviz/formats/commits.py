"""Commit messages: the PRs that a commit lands, and what it says it reverts."""

import re
from collections.abc import Iterator

from stackviz.formats import references
from stackviz.formats.pull_names import PullName
from stackviz.formats.references import carried, links, reverts
from stackviz.formats.text import NUMBER, PULL_URL, one_line
from stackviz.snapshot import Record

SPR_TRAILER = "commit-id:"

_TRAILER = re.compile(
    r"^(?:Summary: )?(?:(?:Pull[ -]Request(?:[ -][Rr]esolved)?|PR-URL):\s++"
    rf"(?:{PULL_URL}|#(?P<short>{NUMBER}))"
    rf"|gh-metadata: (?P<owner>[\w.-]{{1,99}}) (?P<name>[\w.-]{{1,99}}) (?P<early>{NUMBER}) gh/)",
    re.MULTILINE,
)
_SOURCE_ID = re.compile(r"^ghstack-source-id: ([0-9a-f]{40}|[0-9a-f]{64})\b", re.MULTILINE)
_SPR_ID = re.compile(rf"^{SPR_TRAILER} ?([0-9a-f]{{4,10}})$", re.MULTILINE)
_MAY_QUOTE = re.compile(r"\b(?:revert|re-?land|re-?appl|back(?:ed|s)?[ -]?out)", re.IGNORECASE)
_BOT_REVERT = re.compile(
    rf"^Reverted {PULL_URL} on behalf of (?:https?://[\w.:-]++/(?:apps/)?|@)(?P<actor>[\w-]++)"
    r"(?:\S*+ due to (?P<reason>.*))?",
    re.MULTILINE,
)
_COMMAND_LINK = re.compile(rf" ?\(\[comment\]\((?P<url>{PULL_URL}#[\w-]++)\)\)")
_MERGE_COMMIT = re.compile(
    rf"(?:Merge pull request|Auto merge of|Rollup merge of) #({NUMBER}) (?:from|-) "
)
_DEPENDENCIES = re.compile(r"^ghstack dependencies: (.*)", re.MULTILINE)
_OTHER_REPOSITORY = re.compile(r"^(?:Summary: )?X-link:", re.MULTILINE)
_FROM_PHABRICATOR = re.compile(r"^fbshipit-source-id:", re.MULTILINE)
_BY_MERGE_BOT = re.compile(r"^Approved by: ", re.MULTILINE)

_REAPPLIES = re.compile(rf"{reverts.TAGS}(?:Re-?apply|Re-?land)", re.IGNORECASE)
_REAPPLIED = re.compile(r'(?:Re-?apply|Re-?land) (".+")', re.IGNORECASE)
_REVERTED_OIDS = re.compile(
    r"^(?:Summary: |[*-] )?(?:This reverts|Reverts?|Refs:|Backed out changeset)(?: commits?)?"
    r"((?:(?:,|\s++and)?\s++[0-9a-f]{7,64}\b){1,20})",
    re.MULTILINE,
)
_REVERTED_REVISIONS = re.compile(
    r"^(?:Revert|Back ?out|This (?:diff )?reverts|Original Phabricator Diff:)"
    r"((?:(?:,| and)? D[0-9]{1,15}\b){1,20})",
    re.MULTILINE,
)
_MAX_TARGETS = 100


class Revert(Record, kw_only=True):
    """What a commit says that it undoes. The surest way of naming it comes first."""

    numbers: list[int] = []
    oids: list[str] = []  # perhaps abbreviated
    revisions: list[str] = []
    quoted_numbers: list[int] = []
    title: str | None = None
    actor: str | None = None  # this and the rest are known only from the merge bot
    reason: str | None = None
    url: str | None = None
    via: int | None = None

    @property
    def titles(self) -> list[str]:
        """It may quote several titles, or one that has quotation marks of its own."""
        return (
            list(dict.fromkeys([self.title, *reverts.each_title(self.title)])) if self.title else []
        )


class Commit(Record, kw_only=True):
    title: str  # without "(#N)"
    lands: list[int] = []  # of several, the last PR carried the changes of the others
    method: str | None = None
    dependencies: list[int] = []
    differential_revision: str | None = None
    spr_trailer: str | None = None  # "commit-id:X", where the PR's branch is spr/BASE/X
    revert: Revert | None = None
    other_name: str | None = None  # in its trailer: another repository, or a former name


def pull_of_orig(message: str, names: set[str]) -> int | None:
    """The PR that a commit on a `gh/*/orig` branch was submitted as.

    Such a branch is in this repository, so a lone trailer counts under any name: a former one.
    """
    trailers = list(_TRAILER.finditer(message))
    own = [found for found in trailers if len(trailers) == 1 or not _other_name(found, names)]
    return _number(own[-1]) if own else None


def pull_trailer(message: str) -> PullName | None:
    """The PR that a local commit was submitted as. Earlier trailers are only quoted."""
    trailer = _last(_TRAILER, message)
    return PullName(_repository(trailer), _number(trailer)) if trailer else None


def submitted_tree(message: str) -> str | None:
    """The tree that a local commit had when ghstack last submitted it."""
    source_id = _last(_SOURCE_ID, message)
    return source_id[1] if source_id else None


def looks_landed(message: str) -> bool:
    """Whether a merge bot, an exporter or the merge button wrote this message."""
    subject = message.partition("\n")[0]
    by_button = _MERGE_COMMIT.match(subject) or links.split_number(subject)[1]
    return bool(by_button or _BY_MERGE_BOT.search(message) or _FROM_PHABRICATOR.search(message))


def parse_commit(message: str, names: set[str]) -> Commit:
    """Read a commit on the trunk of the repository that has these lower-case names."""
    subject, _, body = message.replace("\r", "").partition("\n")
    subject = subject[: references.MAX_TITLE].strip()
    words = references.own_words(body)
    title, suffix = links.split_number(subject)
    title = references.whole_title(title, words)[: references.MAX_TITLE]
    commit = Commit(title=title, differential_revision=references.differential_revision(words))
    trailer = _last(_TRAILER, body)  # the body can quote other commits' trailers
    by_bot = _last(_BOT_REVERT, body) if _undoes(subject) else None
    if by_bot and (not trailer or trailer.start() < by_bot.start()):
        commit.other_name = _other_name(by_bot, names)
        commit.method = "merge bot"
        commit.revert = None if commit.other_name else _bot_revert(by_bot)
        return commit
    commit.other_name = _other_name(trailer, names) if trailer else None
    if commit.other_name:
        return commit
    # Meta's exporter copies one message to several repositories, with one repository's numbers.
    shared = bool(_OTHER_REPOSITORY.search(body))
    exported = shared or bool(_FROM_PHABRICATOR.search(body))
    merge = _MERGE_COMMIT.match(subject)
    button = None if exported else int(merge[1]) if merge else suffix
    named = carried.carried_pull(words, names) or (_number(trailer) if trailer else None)
    # A lower number in the subject is part of the title: a PR cannot carry a later one.
    commit.lands = [named] if named else []
    commit.lands += [button] if button and button > (named or 0) else []
    commit.method = _method(body, commit.lands, named)
    if dependencies := _last(_DEPENDENCIES, body):
        commit.dependencies = [int(n) for n in re.findall(f"#({NUMBER})", dependencies[1])]
    if merge:  # the PR's title is the first line of the body
        commit.title = words.strip().partition("\n")[0][: references.MAX_TITLE]
    own_numbers = not exported or bool(named and not shared)
    commit.revert = _revert(commit.title, words, names, trust_numbers=own_numbers)
    if not (commit.revert or commit.lands) and (again := _REAPPLIED.fullmatch(commit.title)):
        commit.revert = Revert(title=f"Revert {again[1]}")
    if commit.revert or _undoes(commit.title):  # it may quote the trailers of what it undoes
        return commit
    if spr_id := _last(_SPR_ID, body):
        commit.spr_trailer = SPR_TRAILER + spr_id[1]
    if button and button in commit.lands and not _MAY_QUOTE.search(message):
        squashed = [number for number in _squashed(body, names) if number < button]
        commit.lands = list(dict.fromkeys([*squashed[:_MAX_TARGETS], *commit.lands]))
    return commit


def _squashed(body: str, names: set[str]) -> Iterator[int]:
    """The PRs of the ghstack commits that the merge button lists, each as "* Title" and a body."""
    if not body.lstrip().startswith("* "):
        return
    for part in body.split("\n\n* "):
        trailer = _last(_TRAILER, part)
        if trailer and _SOURCE_ID.search(part) and not _other_name(trailer, names):
            yield _number(trailer)


def _method(body: str, lands: list[int], named: int | None) -> str | None:
    if _FROM_PHABRICATOR.search(body):
        return "Phabricator"
    if not lands:
        return None
    if lands != [named]:
        return "merge button"
    return "merge bot" if _BY_MERGE_BOT.search(body) else "ghstack land"


def _bot_revert(line: re.Match[str]) -> Revert:
    number = int(line["number"])
    link = _COMMAND_LINK.search(line.string, line.start())
    # The reason can span lines; the link to the command ends it.
    reason = (
        line["reason"] and line.string[line.start("reason") : link.start() if link else line.end()]
    )
    return Revert(
        numbers=[number],
        actor=line["actor"],
        reason=one_line(reason or "") or None,
        url=link["url"] if link else None,
        via=int(link["number"]) if link and int(link["number"]) != number else None,
    )


def _undoes(title: str) -> bool:
    """git calls the revert of a revert "Reapply"."""
    return reverts.undoes(title) or bool(_REAPPLIES.match(title))


def _revert(title: str, body: str, names: set[str], *, trust_numbers: bool) -> Revert | None:
    stated = reverts.stated(title, body, names)
    revert = Revert(numbers=(stated or [])[:_MAX_TARGETS] if trust_numbers else [])
    # A squashed PR can list reverts of its own commits, so the title must agree.
    if _undoes(title) and not reverts.is_partial(title):
        oids = " ".join(_REVERTED_OIDS.findall(f"{title}\n{body}"))
        revert.oids = re.findall("[0-9a-f]{7,64}", oids)[:_MAX_TARGETS]
        revisions = " ".join(_REVERTED_REVISIONS.findall(f"{title}\n{body}"))
        revert.revisions = re.findall("D[0-9]+", revisions)[:_MAX_TARGETS]
    if repeated := reverts.reverted_title(title):
        revert.title = links.split_number(repeated)[0]
        if trust_numbers and stated is None:
            revert.quoted_numbers = reverts.quoted_numbers(title)
    return revert if revert != Revert() else None


def _last(pattern: re.Pattern[str], text: str) -> re.Match[str] | None:
    return next(reversed(list(pattern.finditer(text))), None)


def _repository(link: re.Match[str]) -> str | None:
    parts = link.groupdict()
    return f"{parts['owner']}/{parts['name']}" if parts.get("owner") else parts["repository"]


def _other_name(link: re.Match[str], names: set[str]) -> str | None:
    name = _repository(link)
    return name.lower()[:200] if name and name.lower() not in names else None


def _number(trailer: re.Match[str]) -> int:
    return int(trailer["number"] or trailer["short"] or trailer["early"])
