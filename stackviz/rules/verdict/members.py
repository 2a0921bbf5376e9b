"""How each PR of a judged stack is shown: its row on the rail, and its own page."""

from heapq import merge

from stackviz.rules.answers import Member, PullAnswer, RevertPreview, Tone
from stackviz.rules.history.events import EARLIEST
from stackviz.rules.history.related import Histories
from stackviz.rules.tree import Node, Tree


def member(node: Node, tree: Tree, histories: Histories) -> Member:
    facts = node.facts
    if node.state == "open":
        tone, note = _open_tone_and_note(node, tree)
    else:
        tone, note = _finished_tone_and_note(node, tree, histories)
    running = tree.running_merge(node)
    awaited = [] if running and not running.waits_for_review else node.awaited_reviewers
    asked = (name.lower() for each in awaited for name in (each.name, *each.members))
    return Member(
        number=node.number,
        title=_title(node, tree),
        author=facts.pull.author,
        state=node.state,
        parent=node.parent.number if node.parent else None,
        ci_state=node.ci.state,
        tone=tone,
        note=note,
        under=node.position.under,
        lane=node.position.lane,
        draft=facts.draft,
        approved=_is_approved(node),
        asked=list(dict.fromkeys(asked)),
        reviewers=node.reviewers if node.state == "open" else [],
        additions=facts.pull.additions,
        deletions=facts.pull.deletions,
        open_threads=facts.open_threads,
        head_sha=node.ci.sha,
        reland_of=facts.references.reland_of,
    )


def _title(node: Node, tree: Tree) -> str | None:
    if node.facts.pull.title is not None:
        return node.facts.pull.title
    lists = (other.facts.own_list for other in tree.nodes.values())
    return next(
        (found.titles[node.number] for found in lists if found and node.number in found.titles),
        None,
    )


def _finished_tone_and_note(node: Node, tree: Tree, histories: Histories) -> tuple[Tone, str]:
    outcome = node.history.outcome
    if node.state == "unknown":
        return "unknown", "not seen yet"
    if node.state == "landed":
        if lower := _reverted_parent(node, tree):
            return "landed", f"landed, but #{lower} was reverted"
        return "landed", "relanded" if outcome and outcome.reland else "landed"
    if carrier := histories.landing_through.get(node.number):
        return "landing", f"landing through #{carrier}"
    if outcome:
        relands = histories.relanded_as.get(node.number)
        return "closed", f"reverted; reland in #{relands[-1]}" if relands else "reverted"
    return "closed", "merged into its base" if node.facts.pull.state == "MERGED" else "closed"


def _open_tone_and_note(node: Node, tree: Tree) -> tuple[Tone, str]:
    if running := tree.running_merge(node):
        return "landing", running.note
    pressing = [b for b in node.blockers if b.needs_action and b.kind != "incident"]
    if own := next((blocker for blocker in pressing if not blocker.inherited_from), None):
        red: Tone = "reverted" if own.kind == "reverted" else "blocked"
        return "failing" if node.facts.draft else red, own.note
    if pressing:
        return "inherited", pressing[0].note
    ci = node.ci
    if ci.state == "failing":
        return "failing", "label check fails"
    if ci.state == "pending":
        return "pending", f"{ci.pending} running" if ci.pending else "waiting for Dr. CI"
    if ci.state == "unknown":
        return "unknown", "no CI result"
    if node.facts.draft:
        return "passing", "draft"
    if review := node.blocker("changes_requested") or node.blocker("review"):
        return "passing", review.note
    return "passing", "approved" if _is_approved(node) else "needs no review"


def _is_approved(node: Node) -> bool:
    approval = node.approval
    return approval.granted and bool(approval.approvers or node.policy.requires_review)


def _reverted_parent(node: Node, tree: Tree) -> int | None:
    """The PR under a landed one that came off the trunk after this one went on."""
    lower, land = tree.nodes.get(node.position.under or 0), node.history.outcome
    if node.state != "landed" or not lower or not land or lower.history.on_trunk:
        return None
    revert = lower.history.outcome
    landed_without_it = revert and revert.at and land.at and land.at > revert.at
    return lower.number if revert and not landed_without_it else None


def _revert_preview(node: Node, tree: Tree) -> RevertPreview | None:
    if node.state != "landed":
        return None
    above = {node.number: node}
    for other in tree.nodes.values():
        if other.position.under in above:
            above[other.number] = other
    del above[node.number]
    landed = [number for number, other in reversed(above.items()) if other.state == "landed"]
    stranded = [number for number, other in above.items() if other.state == "open"]
    lands = [*(above[number].history.outcome for number in landed), node.history.outcome]
    return RevertPreview(
        takes=landed if node.policy.reverts_pulls_above else [],
        strands=stranded,
        command=node.policy.revert_command([land.sha if land else None for land in lands]),
    )


def pull_answer(node: Node, row: Member, tree: Tree, histories: Histories) -> PullAnswer:
    facts, pull = node.facts, node.facts.pull
    events = merge(node.history.events, node.observed.shape_events, key=lambda e: e.at or EARLIEST)
    return PullAnswer(
        number=row.number,
        title=row.title,
        author=row.author,
        state=row.state,
        draft=row.draft,
        parent=row.parent,
        ci=node.ci,
        blockers=node.blockers,
        events=list(events),
        pushes=node.observed.pushes,
        order_source=node.placement.source,
        listed=facts.rows,
        outdated=node.placement.outdated,
        reland_of=row.reland_of,
        relanded_as=histories.relanded_as.get(node.number, []),
        landing_through=histories.landing_through.get(node.number),
        reverted_parent=_reverted_parent(node, tree),
        revert_checklist=node.ci_result.after_revert,
        revert_preview=_revert_preview(node, tree),
        differential_revision=facts.references.differential_revision,
        labels=pull.labels or [],
        approvers=node.approval.approvers,
        review_requests=pull.review_requests or [],
        reviewers=node.reviewers,
        additions=pull.additions,
        deletions=pull.deletions,
        branch=pull.head_ref and (f"{pull.author}:" if pull.from_fork else "") + pull.head_ref,
        opened_by=facts.opened_by,
        discussion_checksum=facts.discussion_checksum,
        created_at=pull.created_at,
    )
