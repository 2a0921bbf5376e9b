"""The sentences that support a cause's blame, the most telling first."""

from collections.abc import Iterator
from datetime import UTC, datetime

from stackviz.rules import words
from stackviz.rules.ci.blame import FailureCase
from stackviz.rules.ci.history import Sighting

_MAY_BE_OURS = ("this_pr", "lower_pr", "unknown")
_CATEGORIES = {
    "broken_trunk": "finds it on the merge base too",
    "flaky": "calls it flaky",
    "unstable": "has the job marked as unstable",
    "ai_suppressed": "calls it unrelated, based on an AI verdict",
    "crcr": "reports it from another repository's CI",
    "above": "reports it from a PR above",
    "superseded": "leaves the job out, and so does the merge bot",
}


def evidence(case: FailureCase) -> list[str]:
    cause = case.cause
    if cause.own:
        return ["The check is about the PR itself, not its code"]
    sentences = [*_from_classifier(case)]
    if cause.infra:
        sentences += ["The error is the runner's or a service's, not the code's"]
        sentences += _from_others(case)
    elif cause.generic and not case.is_classified:
        sentences += [*_why_unclear(case), *_from_stack(case), *_from_base(case)]
    elif not case.is_classified:
        sources = {
            "trunk": [_from_trunk, _from_others, _from_reruns],
            "flaky": [_from_reruns, _from_others, _from_trunk],
        }.get(cause.blame, [_from_stack, _from_base, _from_trunk, _from_reruns, _from_others])
        sentences += [sentence for source in sources for sentence in source(case)]
    elif cause.blocking:
        sentences += _from_trunk(case)
    return sentences


def _from_classifier(case: FailureCase) -> Iterator[str]:
    if name := case.node.ci_result.classifier:
        categories = case.shared.categories
        yield from (f"{name} {said}" for kind, said in _CATEGORIES.items() if kind in categories)
    issues = sorted({(issue, job.category) for job in case.shared.jobs for issue in job.issues})
    for issue, category in issues[:3]:
        done = "marks the job UNSTABLE" if category == "unstable" else "has the test DISABLED"
        yield f"Issue #{issue} {done}"


def _why_unclear(case: FailureCase) -> Iterator[str]:
    job = case.shared.jobs[0]
    if job.category == "awaiting_approval":
        yield "The workflow has not run, as it needs a maintainer's approval"
    elif job.check.outcome == "not_started":
        yield "The workflow could not start, which is most often an error in its file"
    elif case.timed_out:
        yield "The job ran out of time"
    elif job.cancelled:
        yield "The job was cancelled, so it says nothing about the code"
    elif job.errors[0].headline:
        yield "No specific error was found in the log, so it cannot be compared with others"
    else:
        yield "The job's log has not been read"
    if case.failed_again:
        yield "It failed again on a re-run"


def _from_stack(case: FailureCase) -> Iterator[str]:
    cause, node = case.cause, case.node
    origin = case.tree.nodes[cause.origin or node.number]
    if origin is not node:
        yield f"{'The job' if cause.generic else 'It'} fails on #{origin.number} too"
    if cause.origin_waits_for:
        yield f"The job has no result yet on {_pulls(cause.origin_waits_for)}"
    elif (under := origin.parent) and not under.passed_families.isdisjoint(case.shared.families):
        yield f"The job passes on #{under.number}"
    if cause.fixed_by:
        yield f"The job passes again on #{cause.fixed_by}"


def _from_base(case: FailureCase) -> Iterator[str]:
    trunk, result = case.trunk_name, case.trunk.at_base
    if result == "passed":
        yield f"The job passes on {trunk}, at the stack's base"
    elif result in ("other", "failed"):
        how = "too" if case.cause.generic or result == "failed" else "with another error"
        yield f"The job fails on {trunk} {how}"
    elif result or case.cause.generic:
        return
    elif case.called_new:
        yield f"{case.node.ci_result.classifier} calls it a new failure"
    elif case.cause.blame == "unknown":
        yield f"The job has no known result on {trunk}, at the stack's base"


def _from_trunk(case: FailureCase) -> Iterator[str]:
    name, view = case.trunk_name, case.trunk
    if not view.failed_in:
        return
    if view.intermittent:
        yield f"It comes and goes on {name}"
        return
    if view.broke_in:
        yield f"It broke on {name} in {view.broke_in.sha[:7]}"
    elif view.at_base == "same":
        yield f"It fails on {name} too, at the stack's base"
    else:
        yield f"It failed on {name} too, in {view.failed_in.sha[:7]}"
    if view.fixed_in:
        when = "" if view.before_base else ", after the stack's base"
        yield f"It was fixed on {name} in {view.fixed_in.sha[:7]}{when}"
    else:
        yield f"No later commit of {name} is known to pass"


def _from_reruns(case: FailureCase) -> Iterator[str]:
    if reruns := case.reruns:
        times = {1: "once", 2: "twice"}.get(len(reruns), f"{len(reruns)} times")
        yield f"It passed on a re-run {times} since {_day(reruns[-1].at)} ({_places(case, reruns)})"
    if case.failed_again:
        yield "It failed again on a re-run here"
    elif case.persistent and (reruns or case.trunk.intermittent):
        yield f"It fails {case.times_in_stack} jobs of this stack, too many for a flaky test"


def _from_others(case: FailureCase) -> Iterator[str]:
    complete = case.tree.repository.failure_history.covers_every_stack
    if authors := case.other_authors:
        theirs = [seen for seen in case.elsewhere if seen.author in authors]
        since = f"{_day(theirs[-1].at)}, {theirs[-1].at.astimezone(UTC):%H:%M} UTC"
        others = words.count(len(authors), "other author")
        yield f"It failed for {others} since {since} ({_places(case, theirs)})"
    elif case.elsewhere:
        yield f"It also failed on {_places(case, case.elsewhere)}"
    elif complete and case.cause.blame in _MAY_BE_OURS and not case.reruns:
        yield "It has not been seen on any other stack"


def _places(case: FailureCase, sightings: list[Sighting]) -> str:
    places = [f"#{seen.pull}" if seen.pull else case.trunk_name for seen in sightings]
    return words.listing(list(dict.fromkeys(places)))


def _pulls(numbers: list[int]) -> str:
    return words.listing([f"#{number}" for number in numbers])


def _day(moment: datetime) -> str:
    moment = moment.astimezone(UTC)
    return f"{moment.day} {moment:%b}"
