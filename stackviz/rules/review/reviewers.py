"""A PR's reviewers: where they stand, whether it is their turn, and what is new to them."""

import shlex

from stackviz.formats.bots import is_bot
from stackviz.rules.answers import Reviewer, Turn
from stackviz.rules.facts import Observations, PullFacts, RepositoryFacts
from stackviz.rules.review import requests
from stackviz.rules.review.approval import Approval
from stackviz.rules.review.changes import compare_heads, find_patch, reviewed_head
from stackviz.rules.review.remarks import by_person
from stackviz.rules.review.turns import Exchange

LARGEST_TEAM = 50  # a request to more people than this is not each one's turn
_MOST_FILES = 50


def read_reviewers(
    facts: PullFacts, observed: Observations, approval: Approval, repository: RepositoryFacts
) -> list[Reviewer]:
    """Those who were asked come first, in GitHub's order."""
    names = _names(facts)
    everyone = {name.lower() for name in names}
    reviewers = []
    for name in names:
        exchange = Exchange(name, facts, observed, everyone)
        reviewer = Reviewer(
            name=name,
            state=_state(exchange),
            reviewed_at=exchange.reviewed_at,
            code_owner=name in (facts.pull.code_owners or []),
            members=_members(name, facts, repository),
            is_bot=not all(map(by_person, exchange.reviews)),
            turn=_turn(exchange, approval),
        )
        if exchange.reviews:
            head = reviewed_head(exchange.reviews[-1], facts.pull, observed.pushes)
            _add_change(reviewer, head, facts, repository)
        reviewers.append(reviewer)
    return reviewers


def _names(facts: PullFacts) -> list[str]:
    pull = facts.pull
    names = [name for name in pull.review_requests or [] if not is_bot(name)]
    names += [
        review.author
        for review in pull.reviews or []
        if review.author
        and review.author.lower() != (pull.author or "").lower()
        and (by_person(review) or review.state in ("APPROVED", "CHANGES_REQUESTED"))
    ]
    return list({name.lower(): name for name in names}.values())


def _state(exchange: Exchange) -> str:
    verdict = exchange.verdict.state.lower() if exchange.verdict else "commented"
    lapsed = exchange.is_requested and verdict in ("commented", "dismissed")
    return "requested" if lapsed else verdict


def _members(name: str, facts: PullFacts, repository: RepositoryFacts) -> list[str]:
    teams = repository.teams.items() if "/" in name else ()
    logins = next((logins for team, logins in teams if team.lower() == name.lower()), [])
    if len(logins) > LARGEST_TEAM:
        return []
    return [login for login in logins if login.lower() != (facts.pull.author or "").lower()]


def _turn(exchange: Exchange, approval: Approval) -> Turn | None:
    facts = exchange.facts
    if facts.draft or not (turn := exchange.turn()):
        return None
    objects = any(review.author == exchange.name for review in approval.objections)
    if approval.granted and not objects and _is_settled(turn, facts):
        return None
    if turn.reason == "asked" and facts.stage in ("in_progress", "needs_issue"):
        return None  # not for maintainers yet; one who has begun to review it goes on
    if turn.is_authors and facts.stage == "ready" and _was_worked_on(turn, exchange):
        turn = Turn(reason="answered", since=exchange.pushed_at)
    turn.since = requests.latest(turn.since, requests.ready_at(facts, exchange.observed))
    return turn


def _is_settled(turn: Turn, facts: PullFacts) -> bool:
    """An approval that is enough ends whatever was asked or said before it."""
    if turn.reason == "dismissed":
        return True
    approvals = [review for review in facts.pull.reviews or [] if review.state == "APPROVED"]
    approved_at = requests.latest(*(review.submitted_at for review in approvals))
    if not (turn.since and approved_at):
        return bool(approvals) or facts.pull.review_decision == "APPROVED"
    return turn.since < approved_at


def _was_worked_on(turn: Turn, exchange: Exchange) -> bool:
    """The stage is kept by a label, which can be older than the review."""
    pushed_at = exchange.pushed_at
    is_person = all(map(by_person, exchange.reviews))
    return is_person and bool(pushed_at and turn.since and pushed_at > turn.since)


def _add_change(
    reviewer: Reviewer, reviewed: str | None, facts: PullFacts, repository: RepositoryFacts
) -> None:
    head = facts.head_sha
    change = compare_heads(facts, reviewed, head)
    reviewer.since_review = change.kind
    reviewer.reviewed_sha = reviewed
    reviewer.changed_files = change.files[:_MOST_FILES]
    if change.kind in ("same", "rebased") or not (
        reviewed and head and (reviewed + head).isalnum()
    ):
        return
    old, new = find_patch(facts.pull, reviewed), find_patch(facts.pull, head)
    if change.same_base:
        reviewer.diff_url = f"{repository.url}/compare/{reviewed}..{head}"
    elif facts.ghstack:
        url = f"{repository.url}/pull/{facts.number}"
        reviewer.diff_command = shlex.join(["ghstack", "log", "--pr", url, "-p", f"^{reviewed}"])
    elif old and new and old.base_sha and new.base_sha:
        fetch = ["git", "fetch", repository.url, reviewed, head]
        diff = ["git", "range-diff", f"{old.base_sha}..{reviewed}", f"{new.base_sha}..{head}"]
        reviewer.diff_command = f"{shlex.join(fetch)} && {shlex.join(diff)}"
