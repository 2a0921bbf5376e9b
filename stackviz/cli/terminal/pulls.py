"""One PR in full."""

from collections.abc import Iterator

from msgspec.structs import replace

from stackviz.cli.terminal.output import Line
from stackviz.cli.terminal.reviews import review_lines
from stackviz.rules.answers import CI, Cause, Event, PullAnswer
from stackviz.rules.history.wording import describe, numbers, without_checks


def pull_lines(pull: PullAnswer) -> Iterator[Line]:
    yield [(f"#{pull.number} {pull.title or '(only named by another PR)'}", "bold")]
    yield [" · ".join(_facts(pull))]
    if pull.blockers:
        yield from ([], [("Blockers", "bold")])
    for blocker in pull.blockers:
        tone = "blocked" if blocker.needs_action and not blocker.inherited_from else "none"
        actor = f" ({blocker.actor})" if blocker.actor else ""
        yield [(f"  #{blocker.pull} {blocker.text}", tone), (actor, "dim")]
    yield from review_lines(pull)
    yield []
    yield from _ci(pull.number, pull.ci)
    if pull.events:
        yield from ([], [("History", "bold")])
    for event in pull.events:
        yield from _event(event)
    yield []


def _facts(pull: PullAnswer) -> Iterator[str]:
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


def _ci(number: int, ci: CI) -> Iterator[Line]:
    counts = {"failed": len(ci.failures), "running": ci.pending, "passed": ci.passed}
    details = [f"{count} {word}" for word, count in counts.items() if count]
    if ci.sha:
        details.append(f"commit {ci.sha[:7]}")
    yield [
        ("CI ", "bold"),
        (ci.state, "blocked" if ci.state == "failing" else ci.state),
        (f"  {', '.join(details)}".rstrip(), "dim"),
    ]
    if ci.note:
        yield [(f"  {ci.note}", "dim")]
    for incident in ci.incidents:
        yield [("  Incident: ", "pending"), incident.title]
    categories = {failure.job: failure.category.replace("_", " ") for failure in ci.failures}
    for cause in ci.causes:
        own = cause.blocking and cause.origin in (None, number)
        notes = ", ".join(_cause_notes(number, cause))
        yield [(f"  ✕ {cause.text}", "blocked" if own else "none"), (f"  {notes}".rstrip(), "dim")]
        for job in cause.jobs:
            yield [(f"      {job}  {categories.get(job, '')}", "dim")]
        if cause.reproduce and cause.blocking:
            yield [("      Reproduce: ", "dim"), cause.reproduce]
    for fixed in ci.fixed:
        yield [(f"  ✓ {fixed}", "passing"), ("  fixed by the last push", "dim")]


def _cause_notes(number: int, cause: Cause) -> Iterator[str]:
    if not cause.blocking:
        yield "does not block"
    elif cause.origin and cause.origin != number:
        yield f"{'inherits from' if cause.origin_certain else 'also fails on'} #{cause.origin}"
    elif cause.origin_certain:
        yield "starts here"
    if cause.infra:
        yield "likely infra"
    if cause.blocking and cause.trend:
        yield "new in this push" if cause.trend == "new" else "still failing"
    if cause.blocking and cause.fixed_by:
        yield f"fixed by #{cause.fixed_by} above"


def _event(event: Event) -> Iterator[Line]:
    when = f"{event.at:%Y-%m-%d %H:%M} UTC" if event.at else "undated"
    tone = event.kind if event.kind in ("landed", "reverted") else "none"
    yield [(f"  {when:<22}", "dim"), (describe(replace(event, reason=without_checks(event))), tone)]
    details = list(event.checks)
    if event.kind == "reverted":
        details += [f"With {numbers(event.others)}" * bool(event.others), event.follow_up or ""]
    yield from ([(f"{'':24}{detail}", "dim")] for detail in details if detail)
