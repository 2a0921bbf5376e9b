"""One PR in full."""

from collections.abc import Iterator

import msgspec

from stackviz.cli.terminal.failures import ci_lines
from stackviz.cli.terminal.output import Line
from stackviz.cli.terminal.reviews import review_lines
from stackviz.cli.terminal.stacks import action_lines
from stackviz.rules import answers
from stackviz.rules.history.wording import describe, numbers, without_checks
from stackviz.stacks.public import Event, Pull, Stack


def pull_lines(pull: Pull, stack: Stack | None, age: str) -> Iterator[Line]:
    yield [(f"#{pull.number} {pull.title or '(only named by another PR)'}", "bold")]
    yield [" · ".join(_facts(pull))]
    yield [(f"{pull.repo} · {age}", "dim")]
    if pull.blockers:
        yield from ([], [("Blockers", "bold")])
    for blocker in pull.blockers:
        tone = "blocked" if blocker.needs_action and not blocker.inherited_from else "none"
        actor = f" ({blocker.actor})" if blocker.actor else ""
        yield [(f"  #{blocker.pull} {blocker.text}", tone), (actor, "dim")]
    concerned = {pull.number, *(blocker.inherited_from for blocker in pull.blockers)}
    yield from action_lines([a for a in stack.actions if a.pull in concerned] if stack else [])
    yield from _after_revert(pull)
    yield from review_lines(pull)
    yield []
    yield from ci_lines(pull)
    if pull.events:
        yield from ([], [("History", "bold")])
    for event in pull.events:
        yield from _event(event)
    yield []


def _after_revert(pull: Pull) -> Iterator[Line]:
    if pull.revert_checklist:
        yield from ([], [("Before it lands again", "bold")])
        marks = {True: ("✓", "passing"), False: ("✕", "pending"), None: ("·", "dim")}
        for item in pull.revert_checklist.items:
            yield ["  ", marks[item.done], f" {item.text}"]


def _facts(pull: Pull) -> Iterator[str]:
    yield "draft" if pull.draft and pull.state == "open" else pull.state
    facts = {
        "by {}": pull.author,
        "opened by {}": pull.opened_by,
        f"+{{}} −{pull.deletions}": "" if pull.additions is None else str(pull.additions),
        "on #{}": pull.parent,
        "landing through #{}": pull.landing_through,
        "reland of #{}": pull.reland_of,
        "relanded as {}": numbers(pull.relanded_as),
        "sits on #{}, which was reverted": pull.reverted_parent,
        "approved by {}": ", ".join(pull.approvers),
        "{}": pull.differential_revision,
    }
    yield from (wording.format(value) for wording, value in facts.items() if value)


def _event(event: Event) -> Iterator[Line]:
    when = f"{event.at:%Y-%m-%d %H:%M} UTC" if event.at else "undated"
    tone = event.kind if event.kind in ("landed", "reverted") else "none"
    worded = msgspec.convert(event, answers.Event, from_attributes=True)
    worded.reason = without_checks(worded)
    yield [(f"  {when:<22}", "dim"), (describe(worded), tone)]
    details = list(event.checks)
    if event.kind == "reverted":
        others = f"With {numbers(event.others)}" if event.others else ""
        details += [others, event.follow_up or ""]
    yield from ([(f"{'':24}{detail}", "dim")] for detail in details if detail)
