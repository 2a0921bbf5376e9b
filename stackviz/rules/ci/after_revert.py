"""What to see to before a reverted PR lands again."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta

from stackviz.rules import words
from stackviz.rules.answers import (
    BrokenJob,
    ChecklistItem,
    Event,
    Push,
    RevertChecklist,
    SinceReview,
)
from stackviz.rules.ci import jobs
from stackviz.rules.history.pushes import pushed_since
from stackviz.rules.review.changes import compare_heads
from stackviz.rules.tree import Node, Tree
from stackviz.snapshot import Checks, FailedCheck

Item = tuple[bool | None, str]

_BOT_REPORTS_WITHIN = timedelta(minutes=5)


def last_revert(node: Node) -> Event | None:
    """Of an open PR that has not landed since."""
    event = node.history.last("reverted", "landed")
    return event if event and event.kind == "reverted" and node.state == "open" else None


def revert_checklist(node: Node, tree: Tree) -> RevertChecklist | None:
    if not (revert := last_revert(node)):
        return None
    found = RevertChecklist(
        reverter=revert.actor,
        asked=revert.follow_up or revert.reason,
        since=_change_since(node, revert),
    )
    broken = node.facts.pull.trunk_break
    along = revert.via if revert.via in tree.nodes and revert.via != node.number else None
    if along and (lower := last_revert(tree.nodes[along])) and lower.via != node.number:
        found.items = [ChecklistItem(None, f"It was only reverted along with #{along}.")]
        return found
    if broken and broken.reverted_at == revert.at:
        found.jobs = [_job(check, broken.ran_before, node, tree) for check in broken.jobs]
    found.items = [ChecklistItem(done, text) for done, text in _items(found, node)]
    return found


def landed_head(pushes: Sequence[Push], reverted_at: datetime | None) -> str | None:
    """None if it was replaced before the PR was first read."""
    before = [push for push in pushes if push.at and reverted_at and push.at <= reverted_at]
    return before[-1].sha if before else None


def _change_since(node: Node, revert: Event) -> SinceReview:
    if not pushed_since(node, revert):
        return "same"
    compared = _compared_with_landed(node, revert)
    return "rebased" if compared == "unknown" and _only_the_bot_pushed(node, revert) else compared


def _only_the_bot_pushed(node: Node, revert: Event) -> bool:
    """Whether the head that landed was seen, and each push since is a rebase by the merge bot."""
    rebases = [e.at for e in node.history.events if e.kind == "rebase_succeeded" and e.at]
    pushes = node.observed.pushes
    later = [push.at for push in pushes if push.at and revert.at and push.at > revert.at]
    return 0 < len(later) < len(pushes) and all(
        any(abs(pushed - rebased) <= _BOT_REPORTS_WITHIN for rebased in rebases) for pushed in later
    )


def _compared_with_landed(node: Node, revert: Event) -> SinceReview:
    facts, pushes = node.facts, node.observed.pushes
    shas = [push.sha for push in pushes]
    if (landed := landed_head(pushes[:-1], revert.at)) is not None:
        if (whole := compare_heads(facts, landed, facts.head_sha).kind) != "unknown":
            return "changed" if whole == "changed" else "rebased"
        changes = {push.change for push in pushes[shas.index(landed) + 1 :]}
        return (
            "changed" if "changed" in changes else "unknown" if "unknown" in changes else "rebased"
        )
    # What is unchanged since a review before the revert is unchanged since the revert too.
    for review in facts.pull.reviews or []:
        earlier = review.submitted_at and revert.at and review.submitted_at < revert.at
        if earlier and compare_heads(facts, review.commit, facts.head_sha).kind == "rebased":
            return "rebased"
    return "unknown"


def runs_of(broken: str, names: list[str]) -> list[str]:
    """`broken` is a job of any shard, or a whole workflow."""
    family = jobs.family(broken)
    return [name for name in names if family in (jobs.family(name), jobs.workflow(name))]


def _job(check: FailedCheck, ran_before: list[str] | None, node: Node, tree: Tree) -> BrokenJob:
    workflow = f"ciflow/{jobs.workflow(check.name)}-"
    labels = [name for name in tree.repository.ci_labels if workflow.startswith(f"{name}-")]
    job = BrokenJob(
        name=check.name,
        url=check.url,
        ran_before=None if ran_before is None else check.name in ran_before,
        label=max(labels, key=len, default=None),
    )
    checks = node.facts.checks or Checks(sha=None)
    if runs_of(job.name, checks.failed_names):
        job.now = "failed"
    elif runs_of(job.name, checks.running or []):
        job.now = "running"
    elif checks.passed is not None:
        job.now = "passed" if runs_of(job.name, checks.passed) else "not_run"
    return job


def _items(checklist: RevertChecklist, node: Node) -> Iterator[Item]:
    yield {
        "same": (False, "Nothing has been pushed since the revert."),
        "rebased": (False, "It has only been rebased since the revert."),
        "changed": (True, "It has been changed since the revert."),
        "unknown": (None, "It was pushed since the revert; whether that changed it is not known."),
    }[checklist.since]
    if not checklist.jobs:
        yield None, "The job that it broke on the trunk, if any, is not known."
    for job in checklist.jobs:
        before = {
            True: ", though it had run on this PR",
            False: ", and had not run on this PR",
            None: "",
        }[job.ran_before]
        yield None, f"{job.name} broke on the trunk{before}."
        if job.label:
            has_label = node.facts.has_label(job.label.lower())
            yield (
                has_label,
                f"{'It has' if has_label else 'Add'} the label {job.label}, which runs it.",
            )
        yield _result(job, checklist.since)
    if checklist.asked:
        who = checklist.reverter or "The reverter"
        yield None, f"{who} wrote: “{words.clip(checklist.asked, 400)}”"


def _result(job: BrokenJob, since: SinceReview) -> Item:
    if job.now == "passed" and job.ran_before and since == "same":
        return None, "It passes here, as it did before the PR landed."
    return {
        "passed": (True, "It passes on this PR now."),
        "failed": (False, "It fails on this PR."),
        "running": (None, "It is running on this PR."),
        "not_run": (False, "It has not run on the latest push."),
        "unknown": (None, "Whether it has run on the latest push is not known."),
    }[job.now]


def revert_caveats(tree: Tree) -> Iterator[str]:
    """For the reverts that no longer block."""
    for node in tree.open:
        checklist, revert = node.ci_result.after_revert, last_revert(node)
        if checklist and revert and not node.blocker("reverted"):
            text = f"#{node.number} was reverted before"
            text += f" ({words.quote(revert.reason)})" if revert.reason else ""
            if unproven := [job.name for job in checklist.jobs if job.now != "passed"]:
                text += f", and has not passed what it broke: {words.listing(unproven, 2)}"
            yield f"{text}."
