"""A stack's verdict, its one sentence, and whose turn it is."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime

from stackviz.rules import words
from stackviz.rules.answers import Blocker, Verdict, Wait
from stackviz.rules.landing.plan import points_at_trunk
from stackviz.rules.tree import Node, Tree

# For each kind of blocker: what the stack waits on, and the next step.
_STEPS: dict[str, tuple[Wait, str]] = {
    "reverted": ("revert", "Fix #{} and land it again"),
    "merge_failed": ("merge", "Mend what stopped #{} and merge again"),
    "ci_failure": ("ci", "Fix #{} and push again"),
    "conflict": ("author", "Rebase #{}"),
    "out_of_sync": ("author", "Resubmit the stack to update #{}"),
    "changes_requested": ("author", "Answer the review of #{}"),
    "too_many_unrelated": ("ci", "Rebase #{} onto viable/strict, or re-run its failed jobs"),
    "missing_label": ("author", "Label #{}"),
    "incident": ("merge", "Wait for the incident to end"),
    "draft": ("author", "Mark #{} ready for review"),
    "review": ("review", "Review #{}"),
    "ci_pending": ("ci", "Wait for CI on #{}"),
    "ci_unknown": ("ci", "Check that CI has run on #{}"),
}


@dataclass
class Ruling:
    verdict: Verdict
    summary: str
    turn: str | None = None
    next_step: str | None = None
    waits_on: Wait | None = None
    since: datetime | None = None


def ranked_blockers(tree: Tree) -> list[Blocker]:
    """The root blocker first: the lowest that someone can act on. Inherited ones are left out."""
    own = [b for node in tree.open for b in node.blockers if b.inherited_from is None]
    blamed = {b.inherited_from for n in tree.open if not n.facts.draft for b in n.blockers}

    def urgency(blocker: Blocker) -> tuple[bool, ...]:
        dormant = tree.nodes[blocker.pull].facts.draft and blocker.pull not in blamed
        pressing = blocker.needs_action and not dormant
        return (
            not pressing,
            pressing and blocker.kind == "incident",
            blocker.kind == "missing_label" and not pressing,
        )

    return sorted(own, key=urgency)


def rule(tree: Tree, blockers: list[Blocker], landable: list[Node]) -> Ruling:
    if not tree.open:
        return _finished(tree)
    if merging := [node for node in tree.open if tree.running_merge(node)]:
        return _landing(merging[-1], tree)
    if any(b.needs_action for node in tree.open if not node.facts.draft for b in node.blockers):
        return _blocked(tree, blockers, landable)
    if landable:
        return _ready(blockers, landable)
    if all(node.facts.draft for node in tree.open):
        return _drafts(tree, blockers)
    return _waiting(tree, blockers)


def _finished(tree: Tree) -> Ruling:
    numbers = defaultdict(list)
    for node in tree.nodes.values():
        numbers[_ending(node)].append(node.number)
    clauses = [
        f"{words.pulls(alike)} {ending if len(alike) == 1 else ending.replace('was', 'were')}"
        for ending, alike in sorted(numbers.items())
    ]
    return Ruling("landed" if "landed" in numbers else "closed", "; ".join(clauses) + ".")


def _ending(node: Node) -> str:
    if node.state == "landed":
        return "landed"
    if node.state == "unknown":
        return "was only named in a list"
    if node.history.outcome:
        return "was reverted"
    merged = node.facts.pull.state == "MERGED"
    return "was merged but not seen on the trunk" if merged else "was closed"


def _landing(node: Node, tree: Tree) -> Ruling:
    attempt = node.history.attempts[-1]
    summary = f"#{node.number} is being merged"
    if node.facts.ghstack and (under := len(list(node.ancestors()))):
        summary += f" with {_the_pulls(under)} under it"
    summary += f" at {attempt.actor}'s request" if attempt.actor else ""
    if "force" in attempt.flags:
        summary += ", by force"
    elif attempt.checks:
        summary += f", ignoring {words.count(len(attempt.checks), 'failed check')}"
    return Ruling("landing", f"{summary}.", None, "Wait for the merge", "merge", attempt.at)


def _the_pulls(count: int) -> str:
    return "the PR" if count == 1 else f"the {count} PRs"


def _ruling(verdict: Verdict, summary: str, blocker: Blocker) -> Ruling:
    waits_on, step = _STEPS[blocker.kind]
    if blocker.kind == "review" and not blocker.actor:
        step = "Find a reviewer for #{}"
    return Ruling(
        verdict, summary, blocker.actor, step.format(blocker.pull), waits_on, blocker.since
    )


def _blocked(tree: Tree, blockers: list[Blocker], landable: list[Node]) -> Ruling:
    root = blockers[0]
    summary = f"#{root.pull} {root.text}"
    if root.holds_up and root.kind != "incident" and tree.nodes[root.pull] not in landable:
        summary += f" and holds up {_the_pulls(root.holds_up)} above it"
        if root.kind == "ci_failure":
            summary += f", which {'includes' if root.holds_up == 1 else 'include'} its change"
    if landable:
        summary = f"{_can_land(landable)}; {summary}"
    ruling = _ruling("blocked", f"{summary}.", root)
    failing = [cause for cause in tree.nodes[root.pull].ci.causes if cause.key in root.reasons]
    if failing and all(cause.infra for cause in failing):
        ruling.next_step = f"Re-run the failed jobs of #{root.pull}"
    elif failing and all(cause.fixed_by for cause in failing):
        ruling.next_step = f"Move the fix from #{failing[0].fixed_by} down into #{root.pull}"
    return ruling


def _can_land(landable: list[Node]) -> str:
    return f"{words.pulls([node.number for node in landable])} can land"


def _ready(blockers: list[Blocker], landable: list[Node]) -> Ruling:
    top, numbers = landable[-1], {node.number for node in landable}
    rest = next((blocker for blocker in blockers if blocker.pull not in numbers), None)
    summary = _can_land(landable) + (f"; #{rest.pull} {rest.text}." if rest else ".")
    moments = [event.at for node in landable for event in node.history.events if event.at]
    moments += [push.at for push in top.observed.pushes if push.at]
    step = f"Merge #{top.number}"
    return Ruling(
        "ready", summary, top.facts.pull.author, step, "merge", max(moments, default=None)
    )


def _drafts(tree: Tree, blockers: list[Blocker]) -> Ruling:
    first = next(blocker for blocker in blockers if blocker.kind == "draft")
    troubles = [
        b for b in blockers if b.needs_action or (b.kind == "missing_label" and _is_red(tree, b))
    ]
    if troubles:
        number = troubles[0].pull
        texts = [blocker.text for blocker in troubles if blocker.pull == number]
        summary = f"#{number} is a draft that {words.listing(texts[:2])}."
        return _ruling("draft", summary, troubles[0])
    if len(tree.open) == 1:
        summary = f"#{first.pull} is a draft."
    else:
        summary = f"All {len(tree.open)} open PRs are drafts."
    return _ruling("draft", summary, first)


def _is_red(tree: Tree, blocker: Blocker) -> bool:
    return tree.nodes[blocker.pull].ci.state == "failing"


def _waiting(tree: Tree, blockers: list[Blocker]) -> Ruling:
    lowest = tree.open[0]
    if lowest.parent:
        summary = (
            f"#{lowest.number} sits on #{lowest.parent.number}, of which nothing is known yet."
        )
        return Ruling("waiting", summary)
    own = [
        blocker
        for blocker in blockers
        if blocker.pull == lowest.number and not blocker.needs_action
    ]
    if not own:
        if lowest.placement.cut or lowest.facts.list_too_deep:
            return Ruling("waiting", f"The order of the PRs around #{lowest.number} is not clear.")
        if points_at_trunk(lowest, tree):
            summary = f"#{lowest.number} waits for its mandatory checks."
            return Ruling("waiting", summary, waits_on="ci")
        base = words.quote(lowest.facts.pull.base_ref)
        summary = f"#{lowest.number} would merge into {base}, which is not a trunk."
        step = f"Change the base of #{lowest.number}"
        return Ruling("waiting", summary, lowest.facts.pull.author, step, "author")
    texts = [blocker.text for blocker in own if blocker.kind != "missing_label"] or [own[0].text]
    ruling = _ruling("waiting", f"#{lowest.number} {words.listing(texts[:2])}.", own[0])
    if own[0].kind == "review":
        ruling.turn = ruling.turn or lowest.facts.pull.author
    return ruling
