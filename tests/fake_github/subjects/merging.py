"""Rulesets, classic protection, merge states, the merge queue and GitHub's own stacks.

A value in a PR's or a check's own dict wins. Otherwise it follows from the repository's rules.
"""

from tests.fake_github import merge_rules
from tests.fake_github.graph import connection, user

SCHEMA = """
enum RepositoryRuleType {
  MERGE_QUEUE NON_FAST_FORWARD PULL_REQUEST REQUIRED_LINEAR_HISTORY REQUIRED_SIGNATURES
  REQUIRED_STATUS_CHECKS
}
type StatusCheckConfiguration { context: String! }
type RequiredStatusChecksParameters {
  requiredStatusChecks: [StatusCheckConfiguration!]!
  strictRequiredStatusChecksPolicy: Boolean!
}
type PullRequestParameters {
  requireCodeOwnerReview: Boolean!
  requireLastPushApproval: Boolean!
  requiredApprovingReviewCount: Int!
  requiredReviewThreadResolution: Boolean!
}
union RuleParameters = PullRequestParameters | RequiredStatusChecksParameters
type RepositoryRule { parameters: RuleParameters, type: RepositoryRuleType! }
type RepositoryRuleConnection { nodes: [RepositoryRule] }
type RefUpdateRule {
  allowsForcePushes: Boolean!
  requiredApprovingReviewCount: Int
  requiredStatusCheckContexts: [String]
  requiresCodeOwnerReviews: Boolean!
  requiresConversationResolution: Boolean!
  requiresLinearHistory: Boolean!
  requiresSignatures: Boolean!
}
extend type Ref { refUpdateRule: RefUpdateRule, rules(first: Int): RepositoryRuleConnection }

enum MergeStateStatus { BEHIND BLOCKED CLEAN DIRTY HAS_HOOKS UNKNOWN UNSTABLE }
enum MergeQueueEntryState { AWAITING_CHECKS LOCKED MERGEABLE QUEUED UNMERGEABLE }
type MergeQueueEntry { enqueuedAt: DateTime!, position: Int!, state: MergeQueueEntryState! }
type AutoMergeRequest { enabledAt: DateTime, enabledBy: Actor }
type RemovedFromMergeQueueEvent { beforeCommit: Commit, createdAt: DateTime!, reason: String }
extend enum PullRequestTimelineItemsItemType { REMOVED_FROM_MERGE_QUEUE_EVENT }
extend union PullRequestTimelineItems = RemovedFromMergeQueueEvent
type PullRequestStackEntry { position: Int!, pullRequest: PullRequest }
type PullRequestStackEntryConnection { nodes: [PullRequestStackEntry] }
type PullRequestStack {
  baseRefName: String!
  entries(first: Int): PullRequestStackEntryConnection!
}
extend type PullRequest {
  autoMergeRequest: AutoMergeRequest
  mergeQueueEntry: MergeQueueEntry
  mergeStateStatus: MergeStateStatus!
  stack: PullRequestStack
  stackEntry: PullRequestStackEntry
}
extend type CheckRun { isRequired(pullRequestNumber: Int): Boolean! }
extend type StatusContext { isRequired(pullRequestNumber: Int): Boolean! }
"""


def prepare(repo):
    repo.rulesets = []  # of the default branch: `merge_rules.Protection`
    repo.protection = None  # the same, as classic protection
    repo.rules_visible = True
    repo.native_stacks = []  # lists of numbers, bottom first


def _is_shown(graph, ref):
    return graph.repo.rules_visible and ref["name"] == graph.repo.default_branch


def _rules(graph, ref, **page):
    if not _is_shown(graph, ref):
        return None
    return connection([rule for ruleset in graph.repo.rulesets for rule in ruleset.as_ruleset()])


def _ref_update_rule(graph, ref):
    protection = graph.repo.protection
    return protection.as_ref_update_rule() if protection and _is_shown(graph, ref) else None


def _merge_state_status(graph, pull):
    """A list stands for the answers to successive reads."""
    given = graph.repo.pulls[pull["number"]].get("mergeStateStatus")
    if isinstance(given, list):
        return given.pop(0) if len(given) > 1 else given[0]
    return given or merge_rules.merge_state_status(graph.repo, pull["number"])


def _is_required(graph, check, pullRequestNumber):
    name = check.get("name") or check["context"]
    required = merge_rules.required_checks(graph.repo, pullRequestNumber)
    return check.get("isRequired", name in required)


def _auto_merge(graph, pull):
    request = pull.get("autoMergeRequest")
    return request and request | {"enabledBy": user(request.get("enabledBy"))}


def _stack(graph, pull):
    if not (numbers := merge_rules.native_stack(graph.repo, pull["number"])):
        return None
    entries = [
        {"position": position, "pullRequest": graph.pull(graph.repo.pulls[number])}
        for position, number in enumerate(numbers, 1)
    ]
    trunk = graph.repo.pulls[numbers[0]]["baseRefName"]
    return {"baseRefName": trunk, "entries": connection(entries)}


def _stack_entry(graph, pull):
    numbers = merge_rules.native_stack(graph.repo, pull["number"])
    return {"position": numbers.index(pull["number"]) + 1} if numbers else None


FIELDS = {
    "Ref.rules": _rules,
    "Ref.refUpdateRule": _ref_update_rule,
    "PullRequest.mergeStateStatus": _merge_state_status,
    "PullRequest.autoMergeRequest": _auto_merge,
    "PullRequest.stack": _stack,
    "PullRequest.stackEntry": _stack_entry,
    "CheckRun.isRequired": _is_required,
    "StatusContext.isRequired": _is_required,
}
