"""The default branch's rulesets and classic protection. Neither needs an administrator's token."""

import msgspec

from stackviz.rules.landing.protection import combine
from stackviz.snapshot import BranchRules
from stackviz.sources.github.answer import Json, dig, nodes
from stackviz.sources.github.parts import RepositoryPart

_JUDGED_BY_GITHUB = {
    "CODE_COVERAGE": "code coverage",
    "CODE_QUALITY": "code quality",
    "CODE_SCANNING": "code scanning",
    "LOCK_BRANCH": "a lock",
    "REQUIRED_DEPLOYMENTS": "deployments",
    "REQUIRED_SIGNATURES": "signed commits",
    "UPDATE": "restricted updates",
    "WORKFLOWS": "required workflows",
}
# A pushed commit is no PR, and has passed no check.
_REFUSE_PUSHES = {"PULL_REQUEST", "MERGE_QUEUE", "REQUIRED_STATUS_CHECKS", "LOCK_BRANCH", "UPDATE"}


def _rule(node: Json) -> BranchRules:
    kind, parameters = node["type"], node.get("parameters") or {}
    others = [_JUDGED_BY_GITHUB[kind]] if kind in _JUDGED_BY_GITHUB else []
    if parameters.get("requireLastPushApproval"):
        others.append("an approval of the last push")
    return BranchRules(
        checks=[check["context"] for check in parameters.get("requiredStatusChecks") or []],
        approvals=parameters.get("requiredApprovingReviewCount") or 0,
        code_owners=bool(parameters.get("requireCodeOwnerReview")),
        resolved_conversations=bool(parameters.get("requiredReviewThreadResolution")),
        up_to_date=bool(parameters.get("strictRequiredStatusChecksPolicy")),
        linear_history=kind == "REQUIRED_LINEAR_HISTORY",
        merge_queue=kind == "MERGE_QUEUE",
        refuses_pushes=kind in _REFUSE_PUSHES,
        others=others,
    )


def _rulesets(repository: Json) -> Json:
    if (rules := nodes(dig(repository, "rulesets", "rules"))) is None:
        return {}
    return {"rulesets_json": _encode(combine([BranchRules(), *map(_rule, rules)]))}


def _protection(repository: Json) -> Json:
    """GitHub gives only what is enforced on the token's owner, so null proves nothing."""
    if not (rule := dig(repository, "protection", "refUpdateRule")):
        return {"protection_json": ""}
    rules = BranchRules(
        checks=[name for name in rule["requiredStatusCheckContexts"] or [] if name],
        approvals=rule["requiredApprovingReviewCount"] or 0,
        code_owners=rule["requiresCodeOwnerReviews"],
        resolved_conversations=rule["requiresConversationResolution"],
        linear_history=rule["requiresLinearHistory"],
        others=["signed commits"] if rule["requiresSignatures"] else [],
    )
    # `ghstack land` itself declines where force pushes are forbidden.
    rules.refuses_pushes = bool(rules.checks or rules.approvals) or not rule["allowsForcePushes"]
    return {"protection_json": _encode(rules)}


def _encode(rules: BranchRules | None) -> str:
    return msgspec.json.encode(rules).decode()


RULESETS = RepositoryPart(
    name="Rulesets",
    gives="rulesets",
    needs="Metadata",
    fields="""rulesets: defaultBranchRef { rules(first: 100) { nodes { type parameters {
      ... on RequiredStatusChecksParameters {
        requiredStatusChecks { context } strictRequiredStatusChecksPolicy }
      ... on PullRequestParameters { requiredApprovingReviewCount requireCodeOwnerReview
        requireLastPushApproval requiredReviewThreadResolution } } } } }""",
    read=_rulesets,
)

PROTECTION = RepositoryPart(
    name="Protection",
    gives="branch protection",
    needs="Contents",
    fields="""protection: defaultBranchRef { refUpdateRule { allowsForcePushes
      requiredApprovingReviewCount requiredStatusCheckContexts requiresCodeOwnerReviews
      requiresConversationResolution requiresLinearHistory requiresSignatures } }""",
    read=_protection,
)
