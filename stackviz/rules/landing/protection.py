"""A branch can have several rulesets and classic protection at once, and all of them apply."""

from stackviz.snapshot import BranchRules


def combine(all_rules: list[BranchRules]) -> BranchRules | None:
    """The strictest of each. None if none is known."""
    if not all_rules:
        return None
    return BranchRules(
        checks=sorted({name for rules in all_rules for name in rules.checks}),
        approvals=max(rules.approvals for rules in all_rules),
        code_owners=any(rules.code_owners for rules in all_rules),
        resolved_conversations=any(rules.resolved_conversations for rules in all_rules),
        up_to_date=any(rules.up_to_date for rules in all_rules),
        linear_history=any(rules.linear_history for rules in all_rules),
        merge_queue=any(rules.merge_queue for rules in all_rules),
        refuses_pushes=any(rules.refuses_pushes for rules in all_rules),
        others=sorted({name for rules in all_rules for name in rules.others}),
    )
