"""The answer for a whole stack, once each of its PRs has its blockers."""

from collections.abc import Iterator
from datetime import datetime

from stackviz.formats.stack_list import MAX_STACK
from stackviz.rules.answers import StackAnswer
from stackviz.rules.ci.after_revert import revert_caveats
from stackviz.rules.ci.origins import cause_grid
from stackviz.rules.history.related import Histories
from stackviz.rules.landing.plan import plan_landing
from stackviz.rules.tree import Tree
from stackviz.rules.verdict import members
from stackviz.rules.verdict.naming import most_telling
from stackviz.rules.verdict.summary import next_steps, ranked_blockers, summarise


def stack_answer(tree: Tree, histories: Histories) -> StackAnswer:
    landing = plan_landing(tree)
    rows = [members.member(node, tree, histories) for node in tree.nodes.values()]
    blockers = ranked_blockers(tree)
    summary = summarise(tree, blockers, landing.path)
    still_open = [row for row in rows if row.state == "open"]
    seen = still_open or [row for row in rows if row.state != "unknown"]
    top = next((row for row in reversed(seen) if row.lane == 0), (seen or rows)[-1])
    incidents = {sev.title: sev for node in tree.open for sev in node.ci.incidents}
    return StackAnswer(
        title=most_telling(seen or rows).title or f"#{top.number}",
        author=top.author,
        verdict=summary.verdict,
        summary=summary.sentence,
        pulls=rows,
        landable=[node.number for node in landing.path],
        blockers=blockers,
        actions=next_steps(tree, summary, blockers, landing.path),
        caveats=[*revert_caveats(tree), *landing.caveats, *_order_caveats(tree)],
        incidents=list(incidents.values()),
        grid=cause_grid(tree),
        base_sha=tree.base_sha,
        order_inferred=any(n.parent and n.placement.source == "list" for n in tree.nodes.values()),
        waits_on=summary.waits_on,
        since=summary.since,
        activity_at=max(_activity_times(tree), default=None),
    )


def _order_caveats(tree: Tree) -> Iterator[str]:
    limit = f"{MAX_STACK} PRs, the limit"
    for node in tree.open:
        if node.facts.list_too_deep:
            yield f"#{node.number} lists more than {limit}, so its list is ignored."
        if node.placement.cut and node.placement.source:
            yield f"These PRs sit on each other in a cycle, cut under #{node.number}. Resubmit."
        elif node.placement.cut:
            yield f"The stack is deeper than {limit}, so it is cut under #{node.number}."


def _activity_times(tree: Tree) -> Iterator[datetime]:
    """When people did something. `updated_at` is a last resort, as a bot's edits move it too."""
    for node in tree.nodes.values():
        pull = node.facts.pull
        moments = [event.at for event in node.history.events]
        moments += [push.at for push in node.observed.pushes[-1:]]
        moments += [reviewer.turn.since for reviewer in node.reviewers if reviewer.turn]
        moments += [pull.created_at, pull.closed_at]
        yield from filter(None, moments if any(moments) else [pull.updated_at])
