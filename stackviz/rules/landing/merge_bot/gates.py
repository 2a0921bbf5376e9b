"""What the merge bot refuses besides failed jobs and missing approvals."""

from stackviz.formats.bots import GREENLIGHT
from stackviz.formats.merge_rules import MergeRule
from stackviz.rules import words
from stackviz.rules.answers import Blocker
from stackviz.rules.branches import same_commit
from stackviz.rules.ci import jobs
from stackviz.rules.facts import PullFacts
from stackviz.rules.landing.merge_bot.rules import MOST_IGNORED, MergeRules, ignore_limit, ignored
from stackviz.rules.tree import Node
from stackviz.rules.verdict import actions, reviews
from stackviz.rules.verdict.blockers.base import blocker


def too_many_unrelated(node: Node, rules: list[MergeRule]) -> Blocker | None:
    limit, unrelated = max(map(ignore_limit, rules)), len(ignored(node.ci.failures))
    suppressed = sum(failure.category == "ai_suppressed" for failure in node.ci.failures)
    if unrelated > limit:
        allowance = f"at most {limit}" if limit else "none under its merge rule"
        failures = words.count(unrelated, "flaky or broken-trunk failure")
        text = f"has {failures} (the merge bot ignores {allowance})"
    elif suppressed > MOST_IGNORED:
        text = f"has {suppressed} failures suppressed by AI (the limit is {MOST_IGNORED})"
    else:
        return None
    step = f"Rebase #{node.number} onto viable/strict, or re-run its failed jobs"
    return blocker(
        node,
        "too_many_unrelated",
        text,
        actions.rebase(node, step),
        note="too many unrelated failures",
        waits_on="ci",
    )


def changes_docker(facts: PullFacts) -> bool:
    return any(path.startswith(".ci/docker/") for path in facts.pull.files or [])


def docker_images(node: Node) -> Blocker | None:
    """New images must be built first. Not even a forced merge skips this."""
    checks = node.facts.checks
    if not changes_docker(node.facts) or not checks or checks.passed is None:
        return None
    finished = [*checks.passed, *checks.failed_names]
    running = any(map(jobs.builds_docker_images, checks.running or []))
    if any(map(jobs.builds_docker_images, finished)) and not running:
        return None
    asked = running or node.facts.has_label("ciflow/docker")
    wait = actions.wait(node, f"Wait for the Docker images of #{node.number}")
    return blocker(
        node,
        "merge_gate",
        f"changes .ci/docker/, and docker-builds has not {'finished' if running else 'run'}",
        wait if asked else actions.build_docker_images(node),
        note="needs docker-builds",
        waits_on="ci" if asked else "author",
        needs_action=not asked and node.approval.granted,
        reasons=["docker"],
    )


def greenlight(node: Node, rules: MergeRules) -> Blocker | None:
    """Where greenlight's is the only approval that counts, it must be of the current head."""
    people = [login for login in node.approval.approvers if login != GREENLIGHT]
    if people == node.approval.approvers or not node.approval.granted:
        return None
    if people and not (rules.covering and rules.review_need(people).lacking):
        return None
    pull = node.facts.pull
    review = [review for review in pull.reviews or [] if review.author == GREENLIGHT][-1]
    if review.commit and pull.head_sha:
        current = same_commit(review.commit, pull.head_sha)
    else:
        current = (
            not (review.submitted_at and node.pushed_at) or review.submitted_at > node.pushed_at
        )
    if current:
        return None
    return blocker(
        node,
        "merge_gate",
        f"is approved only by {GREENLIGHT}, for an older commit",
        reviews.request_review(node),
        note="greenlight is outdated",
        waits_on="review",
        needs_action=False,
        reasons=["greenlight"],
    )
