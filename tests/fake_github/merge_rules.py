"""What GitHub does when it is asked to merge, after its documentation. It uses nothing of ours.

A PR's dict may also hold `behind`, `unsigned` and `codeOwner` (a login who owns its files).
"""

import re
from dataclasses import dataclass

_GOOD_ENOUGH = {"SUCCESS", "SKIPPED", "NEUTRAL"}
_WRITERS = {"OWNER", "MEMBER", "COLLABORATOR"}


@dataclass(frozen=True)
class Protection:
    checks: tuple[str, ...] = ()
    strict: bool = False
    approvals: int = 0
    code_owners: bool = False
    resolved: bool = False
    signed: bool = False
    queue: bool = False  # only as a ruleset

    @property
    def requires_pull_request(self):
        return bool(self.approvals or self.code_owners or self.resolved)

    def as_ruleset(self):
        rules = [{"type": "NON_FAST_FORWARD"}]
        if self.checks:
            parameters = {
                "__typename": "RequiredStatusChecksParameters",
                "requiredStatusChecks": [{"context": name} for name in self.checks],
                "strictRequiredStatusChecksPolicy": self.strict,
            }
            rules.append({"type": "REQUIRED_STATUS_CHECKS", "parameters": parameters})
        if self.requires_pull_request:
            parameters = {
                "__typename": "PullRequestParameters",
                "requiredApprovingReviewCount": self.approvals,
                "requireCodeOwnerReview": self.code_owners,
                "requireLastPushApproval": False,
                "requiredReviewThreadResolution": self.resolved,
            }
            rules.append({"type": "PULL_REQUEST", "parameters": parameters})
        rules += [{"type": "REQUIRED_SIGNATURES"}] * self.signed
        return rules + [{"type": "MERGE_QUEUE"}] * self.queue

    def as_ref_update_rule(self):
        """It does not tell whether the branch must be up to date."""
        return {
            "allowsForcePushes": False,
            "requiredApprovingReviewCount": self.approvals or None,
            "requiredStatusCheckContexts": list(self.checks),
            "requiresCodeOwnerReviews": self.code_owners,
            "requiresConversationResolution": self.resolved,
            "requiresLinearHistory": False,
            "requiresSignatures": self.signed,
        }


def native_stack(repo, number):
    return next((numbers for numbers in repo.native_stacks if number in numbers), [])


def _protections(repo, number):
    """Each PR of a native stack is judged by the rules of the stack's base."""
    bottom = (native_stack(repo, number) or [number])[0]
    if repo.pulls[bottom]["baseRefName"] != repo.default_branch:
        return []
    return [*repo.rulesets, *filter(None, [repo.protection])]


def required_checks(repo, number):
    return {name for rules in _protections(repo, number) for name in rules.checks}


def _results(pull):
    return {
        check.get("name") or check["context"]: check.get("conclusion") or check.get("state")
        for check in pull["statusCheckRollup"] or []
    }


def _opinions(pull):
    """Each writer's latest review that is more than a comment."""
    return {
        review["author"]["login"]: review["state"]
        for review in pull["reviews"]
        if review["state"] != "COMMENTED" and review.get("authorAssociation") in _WRITERS
    }


def review_decision(repo, number):
    pull, protections = repo.pulls[number], _protections(repo, number)
    needed = max((rules.approvals for rules in protections), default=0)
    owner = pull.get("codeOwner") if any(rules.code_owners for rules in protections) else None
    if not (needed or owner):
        return None
    opinions = _opinions(pull)
    approvers = [login for login, state in opinions.items() if state == "APPROVED"]
    if "CHANGES_REQUESTED" in opinions.values():
        return "CHANGES_REQUESTED"
    enough = len(approvers) >= needed and owner in (None, *approvers)
    return "APPROVED" if enough else "REVIEW_REQUIRED"


def _broken_rules(repo, number):
    pull = repo.pulls[number]
    results = _results(pull)
    for name in required_checks(repo, number):
        if results.get(name) not in _GOOD_ENOUGH:
            yield f'Required status check "{name}" has not passed.'
    if review_decision(repo, number) not in (None, "APPROVED"):
        yield "An approving review is required."
    for rules in _protections(repo, number):
        if rules.resolved and not all(thread["isResolved"] for thread in pull.get("threads", [])):
            yield "All comments must be resolved."
        if rules.signed and pull.get("unsigned"):
            yield "Commits must have verified signatures."


def merge_state_status(repo, number):
    pull = repo.pulls[number]
    if pull["mergeable"] == "CONFLICTING":
        return "DIRTY"
    if pull.get("behind") and any(r.strict and r.checks for r in _protections(repo, number)):
        return "BEHIND"
    if any(_broken_rules(repo, number)):
        return "BLOCKED"
    return "CLEAN" if set(_results(pull).values()) <= _GOOD_ENOUGH else "UNSTABLE"


def refusal(repo, command):
    """Why this shell command would not land its PR on the default branch, or None if it would."""
    tool, number = re.fullmatch(
        r"(gh pr merge|gh stack merge|ghstack land) \S*?(\d+)", command
    ).groups()
    number = int(number)
    if tool == "ghstack land":
        return _refuse_push(repo)
    stack = native_stack(repo, number)
    if bool(stack) != (tool == "gh stack merge"):
        return "A PR of a stack, and no other, is merged by the asynchronous merge API."
    numbers = stack[: stack.index(number) + 1] if stack else [number]
    if repo.pulls[numbers[0]]["baseRefName"] != repo.default_branch:
        return "It would be merged into another branch."
    return next(filter(None, (_refuse_merge(repo, each) for each in numbers)), None)


def _refuse_merge(repo, number):
    pull = repo.pulls[number]
    if pull["isDraft"]:
        return f"#{number} is still a draft."
    if pull.get("mergeQueueEntry"):
        return f"#{number} is already queued."
    status = merge_state_status(repo, number)
    return None if status in ("CLEAN", "UNSTABLE") else f"#{number} is {status}."


def _refuse_push(repo):
    if repo.protection:
        return "ghstack refuses a protected branch that forbids force pushes."
    if any(rules.checks or rules.queue or rules.requires_pull_request for rules in repo.rulesets):
        return "Repository rule violations found."
    return None
