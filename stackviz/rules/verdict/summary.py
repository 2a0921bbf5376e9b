"""A stack's verdict, its one sentence, and its next steps."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime

from stackviz.rules import words
from stackviz.rules.answers import Action, Blocker, Verdict, Wait
from stackviz.rules.landing.running import RunningMerge
from stackviz.rules.review.requests import ready_at
from stackviz.rules.tree import Node, Tree
from stackviz.rules.verdict import actions
from stackviz.rules.verdict.reviews import review_steps

_MERGES_NAMED = 3


@dataclass
class Summary:
    verdict: Verdict
    sentence: str
    action: Action | None = None  # the next step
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


def summarise(tree: Tree, blockers: list[Blocker], landable: list[Node]) -> Summary:
    if not tree.open:
        return _finished(tree)
    if merges := {node: merge for node in tree.open if (merge := tree.running_merge(node))}:
        return _landing(merges)
    if any(b.needs_action for node in tree.open if not node.facts.draft for b in node.blockers):
        return _blocked(tree, blockers, landable)
    if landable:
        return _ready(tree, blockers, landable)
    if all(node.facts.draft for node in tree.open):
        return _drafts(tree, blockers)
    return _waiting(tree, blockers)


def _finished(tree: Tree) -> Summary:
    numbers = defaultdict(list)
    for node in tree.nodes.values():
        numbers[_ending(node)].append(node.number)
    clauses = [
        f"{words.pulls(alike)} {ending if len(alike) == 1 else ending.replace('was', 'were')}"
        for ending, alike in sorted(numbers.items())
    ]
    return Summary("landed" if "landed" in numbers else "closed", "; ".join(clauses) + ".")


def _ending(node: Node) -> str:
    if node.state == "landed":
        return "landed"
    if node.state == "unknown":
        return "was only named in a list"
    if node.history.outcome:
        return "was reverted"
    merged = node.facts.pull.state == "MERGED"
    return "was merged but not seen on the trunk" if merged else "was closed"


def _landing(merges: dict[Node, RunningMerge]) -> Summary:
    named = [node for node, merge in merges.items() if not merge.taken_along] or [*merges][-1:]
    clauses = [f"#{node.number} {merges[node].text}" for node in named[:_MERGES_NAMED]]
    if rest := named[_MERGES_NAMED:]:
        clauses.append(f"{words.count(len(rest), 'more PR')} will follow")
    node, merge = named[0], merges[named[0]]
    sentence = f"{'; '.join(clauses)}."
    awaited = (b for b in node.blockers if merge.waits_for_review and b.action.kind != "wait")
    if blocker := next(awaited, None):
        return _because_of("landing", sentence, blocker)
    wait = actions.wait(node, "Wait for the merge", merge.url)
    return Summary("landing", sentence, wait, "merge", merge.since)


def _because_of(verdict: Verdict, sentence: str, blocker: Blocker) -> Summary:
    return Summary(verdict, sentence, blocker.action, blocker.waits_on, blocker.since)


def _blocked(tree: Tree, blockers: list[Blocker], landable: list[Node]) -> Summary:
    root = blockers[0]
    summary = f"#{root.pull} {root.text}"
    if root.holds_up and root.kind != "incident" and tree.nodes[root.pull] not in landable:
        summary += f" and holds up {words.the_pulls(root.holds_up)} above it"
        if root.kind == "ci_failure" and root.action.kind == "fix":
            summary += f", which {'includes' if root.holds_up == 1 else 'include'} its change"
    if landable:
        summary = f"{_can_land(landable)}; {summary}"
    return _because_of("blocked", f"{summary}.", root)


def _can_land(landable: list[Node]) -> str:
    return f"{words.pulls([node.number for node in landable])} can land"


def _ready(tree: Tree, blockers: list[Blocker], landable: list[Node]) -> Summary:
    top, numbers = landable[-1], {node.number for node in landable}
    rest = next((blocker for blocker in blockers if blocker.pull not in numbers), None)
    summary = _can_land(landable) + (f"; #{rest.pull} {rest.text}." if rest else ".")
    moments = [event.at for node in landable for event in node.history.events if event.at]
    moments += [push.at for push in top.observed.pushes if push.at]
    moments += filter(None, [ready_at(top.facts, top.observed)])
    return Summary("ready", summary, actions.land(top), "merge", max(moments, default=None))


def _drafts(tree: Tree, blockers: list[Blocker]) -> Summary:
    first = next(blocker for blocker in blockers if blocker.kind == "draft")
    troubles = [
        b for b in blockers if b.needs_action or (b.kind == "missing_label" and _is_red(tree, b))
    ]
    if troubles:
        number = troubles[0].pull
        texts = [blocker.text for blocker in troubles if blocker.pull == number]
        summary = f"#{number} is a draft that {words.listing(texts[:2])}."
        return _because_of("draft", summary, troubles[0])
    if len(tree.open) == 1:
        summary = f"#{first.pull} is a draft."
    else:
        summary = f"All {len(tree.open)} open PRs are drafts."
    return _because_of("draft", summary, first)


def _is_red(tree: Tree, blocker: Blocker) -> bool:
    return tree.nodes[blocker.pull].ci.state == "failing"


def _waiting(tree: Tree, blockers: list[Blocker]) -> Summary:
    lowest = tree.open[0]
    if lowest.parent:
        summary = (
            f"#{lowest.number} sits on #{lowest.parent.number}, of which nothing is known yet."
        )
        return Summary("waiting", summary)
    own = [
        blocker
        for blocker in blockers
        if blocker.pull == lowest.number and not blocker.needs_action
    ]
    if not own:
        if lowest.placement.cut or lowest.facts.list_too_deep:
            return Summary("waiting", f"The order of the PRs around #{lowest.number} is not clear.")
        if lowest.policy.points_at_trunk(lowest):
            summary = f"#{lowest.number} waits for its mandatory checks."
            return Summary("waiting", summary, waits_on="ci")
        base = words.quote(lowest.facts.pull.base_ref)
        summary = f"#{lowest.number} would merge into {base}, which is not a trunk."
        step = actions.for_author("rebase", lowest, f"Change the base of #{lowest.number}")
        return Summary("waiting", summary, step, "author")
    # An answered request for changes already says whose review is awaited.
    left_out = {"missing_label", "review" if own[0].kind == "changes_requested" else None}
    texts = [blocker.text for blocker in own if blocker.kind not in left_out] or [own[0].text]
    return _because_of("waiting", f"#{lowest.number} {words.listing(texts[:2])}.", own[0])


def next_steps(
    tree: Tree, summary: Summary, blockers: list[Blocker], landable: list[Node]
) -> list[Action]:
    """The summary's step, then landing, then all else that someone can do now."""
    if summary.action is None:
        return []
    busy = _being_merged(tree)
    others = [
        blocker.action
        for blocker in blockers
        if blocker.action.kind != "wait" and _is_due(blocker, tree.nodes[blocker.pull], landable)
    ]
    others += [step for node in tree.open for step in review_steps(node)]
    if summary.verdict == "landing":  # a second merge would cancel the first, or race it
        others = [step for step in others if step.kind != "land" and step.pull not in busy]
    steps = [summary.action, *(actions.land(top) for top in landable[-1:]), *others]
    first_of_each: dict[tuple[str, int, str | None], Action] = {}
    for step in steps:
        first_of_each.setdefault((step.kind, step.pull, step.actor), step)
    return list(first_of_each.values())


def _being_merged(tree: Tree) -> set[int]:
    """The PRs that a push or a late review could only disturb."""
    merges = ((node, tree.running_merge(node)) for node in tree.open)
    tops = [node for node, merge in merges if merge and not merge.waits_for_review]
    return {node.number for top in tops for node in (top, *top.ancestors())}


def _is_due(blocker: Blocker, node: Node, landable: list[Node]) -> bool:
    if node in landable or node.facts.draft:
        return False
    return blocker.needs_action or blocker.kind in ("review", "changes_requested")
