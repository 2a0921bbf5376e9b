"""The step that each person must take for a PR's review to go on."""

import shlex

from stackviz.rules.answers import Action, Reviewer
from stackviz.rules.tree import Node
from stackviz.rules.verdict import actions


def review_steps(node: Node) -> list[Action]:
    """The author's answer comes first."""
    unanswered = node.unanswered_reviewers
    steps = [respond(node, unanswered)] if unanswered else []
    return steps + [review(node, reviewer) for reviewer in node.awaited_reviewers]


def attention(node: Node, steps: list[Action]) -> list[str]:
    """Everyone who has one of the stack's steps to take on this PR. A draft waits for nobody."""
    actors = (step.actor for step in steps if step.pull == node.number and step.kind != "wait")
    return [] if node.facts.draft else list(dict.fromkeys(filter(None, actors)))


def review(node: Node, reviewer: Reviewer | None = None) -> Action:
    """Without a reviewer, it is for someone whom GitHub does not name."""
    again = reviewer is not None and reviewer.reviewed_at is not None
    return Action(
        kind="review",
        pull=node.number,
        text=f"Review #{node.number}{' again' if again else ''}",
        actor=reviewer.name if reviewer else None,
        command=reviewer.diff_command if reviewer else None,
        url=(reviewer and reviewer.diff_url) or f"{node.policy.url}/files",
    )


def respond(node: Node, reviewers: list[Reviewer]) -> Action:
    names = [reviewer.name for reviewer in reviewers]
    whose = f"{names[0]}'s" if len(names) == 1 else "the"
    text = f"Answer {whose} review{'s' if len(names) > 1 else ''} of #{node.number}"
    changed = [reviewer.name for reviewer in reviewers if reviewer.since_review == "changed"]
    if changed:
        text += ", or ask for another"
    return actions.for_author("respond", node, text, _ask_command(node, changed))


def request_review(node: Node) -> Action:
    text = f"Find a reviewer for #{node.number}"
    # Whoever looks at the rest of the stack knows the change best.
    nearby = [*node.ancestors(), *node.children]
    taken = {name.lower() for name in [*node.approval.approvers, node.facts.pull.author or ""]}
    known = (r for other in nearby for r in other.reviewers if not r.is_bot)
    names = [reviewer.name for reviewer in known if reviewer.name.lower() not in taken]
    return actions.for_author("request_review", node, text, _ask_command(node, names[:1]))


def _ask_command(node: Node, names: list[str]) -> str | None:
    command = ["gh", "pr", "edit", node.policy.url, "--add-reviewer", ",".join(names)]
    return shlex.join(command) if names else None
