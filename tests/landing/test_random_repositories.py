"""On random repositories, the fake GitHub accepts every merge that stackviz offers."""

import random

import pytest

from tests.fake_github import merge_rules
from tests.fake_github.merge_rules import Protection
from tests.fake_github.repository import check, status
from tests.landing.stories import approval, ghstack, merge_by_button, plain, thread
from tests.sync.helpers import stored, sync

STACKS = 16


def random_protection(rng, *, ruleset):
    return Protection(
        checks=tuple(name for name in ("unit", "lint", "ci/legacy") if rng.random() < 0.5),
        strict=rng.random() < 0.4,
        approvals=rng.choice([0, 1, 1, 2]),
        code_owners=rng.random() < 0.3,
        resolved=rng.random() < 0.4,
        signed=rng.random() < 0.2,
        queue=ruleset and rng.random() < 0.3,
    )


def random_fields(rng):
    """A PR that is fit to land, but for each thing that goes wrong now and then."""

    def rarely():
        return rng.random() < 0.08

    def result():
        return rng.choice(["FAILURE", None, "SKIPPED", "CANCELLED"]) if rarely() else "SUCCESS"

    runs = [check(f"CI / {job}", result()) for job in ("unit", "lint", "e2e") if not rarely()]
    runs += [] if rarely() else [status("ci/legacy", "FAILURE" if rarely() else "SUCCESS")]
    reviews = [
        approval(
            login, "NONE" if rarely() else "MEMBER", "CHANGES_REQUESTED" if rarely() else "APPROVED"
        )
        for login in ("rev", "own")
        if not rarely()
    ]
    return {
        "statusCheckRollup": runs,
        "reviews": reviews,
        "codeOwner": "absent" if rarely() else "own",
        "threads": [thread(resolved=not rarely())],
        "behind": rarely(),
        "unsigned": rarely(),
        "isDraft": rarely(),
        "mergeable": "CONFLICTING" if rarely() else "MERGEABLE",
    }


def add_random_stack(repo, rng, numbers):
    """The rules that a token cannot see also leave no trace on a classic ghstack PR."""
    kind = rng.choice(["branches", "native", "direct", *["ghstack"] * repo.rules_visible])
    if kind == "ghstack":
        ghstack(repo, *numbers)
    base = "main"
    for number in numbers:
        if kind != "ghstack":
            head = f"gh/ann/{number}/head" if kind == "direct" else f"topic-{number}"
            plain(repo, number, headRefName=head, baseRefName=base)
            base = head
        repo.edit(number, **random_fields(rng))
    repo.native_stacks += [numbers] * (kind == "native")


@pytest.mark.parametrize("seed", range(12))
def test_every_offer_is_accepted(repo, seed):
    rng = random.Random(seed)
    repo.rulesets = [random_protection(rng, ruleset=True) for _ in range(rng.choice([0, 1, 1, 2]))]
    repo.protection = random_protection(rng, ruleset=False) if rng.random() < 0.4 else None
    repo.rules_visible = rng.random() < 0.7
    merge_by_button(repo, range(900, 900 + rng.choice([0, 4])), reviewed=rng.random() < 0.5)
    for first in range(10, 10 * STACKS + 10, 10):
        add_random_stack(repo, rng, list(range(first, first + rng.randint(1, 3))))
    for number, pull in repo.pulls.items():
        pull["reviewDecision"] = merge_rules.review_decision(repo, number)
    sync()
    offers = [stack.answer.command for stack in stored().stacks.all() if stack.answer.command]
    refusals = {command: merge_rules.refusal(repo, command) for command in offers}
    assert offers
    assert {command: why for command, why in refusals.items() if why} == {}
