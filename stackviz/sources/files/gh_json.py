"""Snapshots from the output of `gh pr view --json` and `gh pr list --json`."""

import re
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from typing import Any, TypeVar

import msgspec

from stackviz.errors import UserError
from stackviz.formats.text import PULL_URL, storable_json, team_name
from stackviz.snapshot import AutoMerge, Comment, MergeState, PullSnapshot, QueueEntry, Review
from stackviz.sources.checks import Run, summarize_checks
from stackviz.sources.files import gh_shapes as gh
from stackviz.sources.files.json_entries import CURE, find_entries

_GH_PAGE = 100  # `gh` cuts lists of files and commits here, and does not say so
_PULL_URL = re.compile(PULL_URL)
_COMMENT_ID = re.compile(r"#issuecomment-([0-9]{1,18})$")

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


def read_pulls(text: str) -> Iterator[tuple[str | None, PullSnapshot] | UserError]:
    """Each PR with the repository in its `url`, or why it is unusable. Bad syntax raises."""
    for index, entry in enumerate(find_entries(text), 1):
        try:
            source = storable_json(text[entry])
            _refuse_other_formats(msgspec.json.decode(source, type=gh.Foreign))
            yield _read_pull(msgspec.json.decode(source, type=gh.Pull))
        except (ValueError, RecursionError) as error:  # msgspec's errors are ValueErrors too
            yield UserError(f"Entry {index} is not a PR: {error}. {CURE}")


def _refuse_other_formats(entry: gh.Foreign) -> None:
    """These share keys such as `number` with `gh`, and would be stored as nearly empty PRs."""
    if entry.sender or entry.hook_id or (entry.action and (entry.pull_request or entry.issue)):
        raise ValueError("it is a webhook payload, which only `/webhooks/github` takes")
    if entry.pull_request or entry.html_url or entry.head:
        raise ValueError("it is in the format of GitHub's REST API or its webhooks")


def _read_pull(pull: gh.Pull) -> tuple[str | None, PullSnapshot]:
    link = _PULL_URL.match(pull.url or "")
    if pull.url and not link:
        raise ValueError("`url` is not the address of a pull request")
    number = pull.number or (int(link["number"]) if link else None)
    if not number:
        raise ValueError("it has neither `number` nor `url`")
    repository = link["repository"] if link else None
    head = _head_commit(pull)
    snapshot = PullSnapshot(
        number=number,
        title=pull.title,
        body=pull.body,
        author=_login(pull.author),
        state=_state(pull.state),
        draft=pull.is_draft,
        created_at=_time(pull.created_at),
        updated_at=_time(pull.updated_at),
        closed_at=_time(pull.closed_at),
        merged_at=_time(pull.merged_at),
        merged_by=_login(pull.merged_by),
        merge_commit=pull.merge_commit.oid if pull.merge_commit else None,
        head_ref=pull.head_ref_name or None,
        head_sha=head.oid or None,
        pushed_at=_time(head.committed_date),
        base_ref=pull.base_ref_name or None,
        base_sha=pull.base_ref_oid or None,
        from_fork=_from_fork(pull, repository),
        mergeable=pull.mergeable or None,
        review_decision=pull.review_decision,
        labels=_each(lambda label: label.name, pull.labels),
        comments=_each(_comment, pull.comments),
        reviews=_each(_review, pull.latest_reviews if pull.reviews is None else pull.reviews),
        files=_each(lambda file: file.path, _complete_files(pull)),
        additions=pull.additions,
        deletions=pull.deletions,
        by_bot=_is_app(pull.author) or None,
    )
    if pull.review_requests is not None:
        asked = [each for each in pull.review_requests if not _is_app(each)]
        names = [team_name(repository, each.slug) if each.slug else _login(each) for each in asked]
        snapshot.review_requests = list(filter(None, names))
        snapshot.unnamed_requests = names.count(None)
    if pull.status_check_rollup is not None:
        snapshot.checks = summarize_checks(snapshot.head_sha, map(_run, pull.status_check_rollup))
    snapshot.merge_state = _merge_state(pull, snapshot.head_sha)
    return repository, snapshot


def _merge_state(pull: gh.Pull, head_sha: str | None) -> MergeState | None:
    required = [
        _run(check).full_name for check in pull.status_check_rollup or [] if check.is_required
    ]
    request = pull.auto_merge_request
    entry = pull.merge_queue_entry or (gh.QueueEntry() if pull.is_in_merge_queue else None)
    if not (pull.merge_state_status or required or request or entry):
        return None
    state = MergeState(sha=head_sha, status=pull.merge_state_status, required_checks=required)
    if request:
        state.auto_merge = AutoMerge(at=_time(request.enabled_at), actor=_login(request.enabled_by))
    if entry:
        at = _time(entry.enqueued_at)
        state.queue_entry = QueueEntry(position=entry.position, state=entry.state, at=at)
    return state


def _each(read: Callable[[_Item], _Result], items: list[_Item] | None) -> list[_Result] | None:
    return None if items is None else [read(item) for item in items]


def _state(text: str | None) -> Any:
    if text and text.upper() not in ("OPEN", "CLOSED", "MERGED"):
        raise ValueError("`state` is not OPEN, CLOSED or MERGED")
    return text.upper() if text else None


def _login(actor: gh.Actor | None) -> str | None:
    login = (actor.login if actor else None) or ""
    return login.removeprefix("app/").removesuffix("[bot]") or None


def _is_app(actor: gh.Actor | None) -> bool:
    return actor is not None and (actor.is_bot or _login(actor) != (actor.login or None))


def _time(time: datetime | None) -> datetime | None:
    """`gh` prints the year 1 for a time that is not set."""
    return time.astimezone(UTC) if time and 1970 < time.year < 9000 else None


def _head_commit(pull: gh.Pull) -> gh.Commit:
    commits = pull.commits or []
    if not pull.head_ref_oid and 0 < len(commits) < _GH_PAGE:
        return commits[-1]
    head = (commit for commit in commits if commit.oid and commit.oid == pull.head_ref_oid)
    return next(head, gh.Commit(oid=pull.head_ref_oid))


def _from_fork(pull: gh.Pull, repository: str | None) -> bool | None:
    owner = _login(pull.head_repository_owner)
    if pull.is_cross_repository is None and owner and repository:
        return owner.lower() != repository.partition("/")[0].lower()
    return pull.is_cross_repository


def _complete_files(pull: gh.Pull) -> list[gh.File] | None:
    count = len(pull.files or [])
    complete = count != _GH_PAGE if pull.changed_files is None else count >= pull.changed_files
    return pull.files if complete else None


def _comment(comment: gh.Comment) -> Comment:
    url = comment.url if _PULL_URL.match(comment.url or "") else None
    comment_id = _COMMENT_ID.search(url or "")
    return Comment(
        author=_login(comment.author),
        body=comment.body or "",
        id=int(comment_id[1]) if comment_id else None,
        created_at=_time(comment.created_at),
        updated_at=_time(comment.updated_at),
        association=comment.author_association,
        url=url,
        by_bot=_is_app(comment.author),
    )


def _review(review: gh.Review) -> Review:
    return Review(
        author=_login(review.author),
        state=review.state.upper(),
        body=review.body or "",
        submitted_at=_time(review.submitted_at),
        association=review.author_association,
        commit=(review.commit.oid or None) if review.commit else None,
        by_bot=_is_app(review.author),
    )


def _run(check: gh.Check) -> Run:
    name = check.name or check.context
    if not name:
        raise ValueError("a check in `statusCheckRollup` has no name")
    return Run(
        name=name,
        workflow=check.workflow_name,
        status=check.status,
        conclusion=check.conclusion or check.state,
        url=check.details_url or check.target_url,
        started_at=_time(check.started_at),
        finished_at=_time(check.completed_at),
        summary=check.summary,
    )
