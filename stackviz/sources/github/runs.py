"""A commit's checks by name."""

from collections.abc import Iterable, Iterator

from stackviz.snapshot import Checks
from stackviz.sources.checks import DRCI_CHECK, Run, summarize_checks
from stackviz.sources.github import batches
from stackviz.sources.github.answer import Json, dig, moment
from stackviz.sources.github.queries import PAGE, first, pull, quoted
from stackviz.sources.github.reads import Batch, Fragment
from stackviz.sources.github.remote import Remote
from stackviz.sources.github.results import Result, at_head, cursor_at, joined

_CONTEXTS = ("statusCheckRollup", "contexts")
_WORKFLOW_RUN = "workflowRun { databaseId event workflow { id name } }"
_SUITES = f"commit {{ checkSuites(last: 100) {{ nodes {{ conclusion {_WORKFLOW_RUN} }} }} }}"
_ROLLED_UP = ("pull_request", "pull_request_target", "push", "merge_group")

RUNS = Batch(
    name="Runs",
    gives="the names of checks",
    needs="Checks and Commit statuses",
    largest=40,
    example=lambda example: _pull_runs(example.number, None),
)
_RUN_FIELDS = Fragment(
    name="RunFields",
    on="StatusCheckRollupContextConnection",
    fields=f"""{PAGE} nodes {{ __typename ... on StatusContext {{ context state targetUrl }}
      ... on CheckRun {{ databaseId name status conclusion startedAt completedAt detailsUrl summary
        checkSuite {{ {_WORKFLOW_RUN} }} }} }}""",
)
# A workflow that could not start has a suite, and no run in the rollup.
SUITES = Fragment(
    name="Suites",
    gives="workflows that did not start",
    needs="Checks and Actions",
    on="StatusCheckRollup",
    fields=_SUITES,
)
# Where no job has run at all, there is no rollup either.
LONE_SUITES = Batch(
    name="LoneSuites",
    gives="workflows that wait for approval",
    needs="Checks and Actions",
    largest=60,
    example=lambda example: _pull_suites(example.number),
)


def _runs(after: str | None) -> str:
    suites = "" if after else SUITES
    return f"statusCheckRollup {{ contexts({first(after)}) {{ {_RUN_FIELDS} }} {suites} }}"


def _pull_runs(number: int, after: str | None) -> str:
    return pull(number, f"headRefOid {_runs(after)}")


def _pull_suites(number: int) -> str:
    return pull(number, f"headRefOid commits(last: 1) {{ nodes {{ {_SUITES} }} }}")


def _commit_runs(sha: str, after: str | None) -> str:
    return f"object(oid: {quoted(sha)}) {{ ... on Commit {{ {_runs(after)} }} }}"


def fetch_checks(remote: Remote, heads: dict[int, str]) -> dict[int, Checks]:
    """The checks of each PR that is still at the given head, and whose list came whole."""
    pages = batches.each_paged(remote, RUNS, heads, _pull_runs, cursor_at(*_CONTEXTS))
    return {
        number: checks
        for number, parts in pages.items()
        if (at_head(parts, heads[number]) or _refused(parts))
        and (checks := _checks(heads[number], parts))
    }


def fetch_workflows(remote: Remote, heads: dict[int, str]) -> dict[int, Checks]:
    """For heads on which no job has run: the workflows that should have."""
    results = batches.each(remote, LONE_SUITES, {number: _pull_suites(number) for number in heads})
    return {
        number: summarize_checks(heads[number], _without_jobs(commit, []))
        for number, result in results.items()
        if at_head([result], heads[number])
        and (commit := dig(result.value, "commits", "nodes", 0, "commit"))
    }


def fetch_commit_checks(remote: Remote, shas: Iterable[str]) -> dict[str, Checks]:
    pages = batches.each_paged(remote, RUNS, shas, _commit_runs, cursor_at(*_CONTEXTS))
    return {sha: checks for sha, parts in pages.items() if (checks := _checks(sha, parts))}


def _checks(sha: str, pages: list[Result]) -> Checks | None:
    if any(map(_lost_runs, pages)):
        return None
    if (contexts := joined(pages, *_CONTEXTS)) is not None:
        runs = [*map(_run, contexts)]
        commit = dig(pages[0].value, "statusCheckRollup", "commit")
        return summarize_checks(sha, [*runs, *_without_jobs(commit, runs)])
    if _refused(pages):
        return Checks(sha=sha, unavailable=True)
    none_ran = (pages[0].value or {}).get("statusCheckRollup", ...) is None
    return summarize_checks(sha, []) if none_ran else None


def _refused(pages: list[Result]) -> bool:
    return any(page.lacks(RUNS) and not page.damaged for page in pages)


def _lost_runs(page: Result) -> bool:
    """The suites are worth asking for again, but not worth doing without the runs."""
    paths = [error.get("path") or [] for error in page.errors]
    return page.damaged and not (paths and all("commit" in path for path in paths))


def _without_jobs(commit: Json | None, runs: list[Run]) -> Iterator[Run]:
    """A stand-in for each workflow that is invalid, has not started, or waits for approval."""
    started = {run.workflow_run for run in runs if run.workflow_id}
    for suite in dig(commit, "checkSuites", "nodes") or []:
        run, conclusion = dig(suite, "workflowRun"), dig(suite, "conclusion")
        if not run or run.get("databaseId") in started or "conclusion" not in suite:
            continue
        # The rollup leaves out the jobs of other events, so there their absence proves nothing.
        rolled_up = run.get("event") in _ROLLED_UP and conclusion in (None, "FAILURE")
        if rolled_up or conclusion in ("STARTUP_FAILURE", "ACTION_REQUIRED"):
            yield Run(
                name=run["workflow"]["name"],
                workflow_id=run["workflow"]["id"],
                workflow_run=run.get("databaseId"),
                trigger=run.get("event") or "",
                conclusion="STARTUP_FAILURE" if conclusion == "FAILURE" else conclusion,
            )


def _run(node: Json) -> Run:
    if node["__typename"] == "StatusContext":
        return Run(name=node["context"], conclusion=node["state"], url=node.get("targetUrl"))
    workflow_run = dig(node, "checkSuite", "workflowRun") or {}
    return Run(
        name=node["name"],
        workflow=dig(workflow_run, "workflow", "name"),
        workflow_id=dig(workflow_run, "workflow", "id"),
        workflow_run=workflow_run.get("databaseId"),
        trigger=workflow_run.get("event") or "",
        status=node["status"],
        conclusion=node.get("conclusion"),
        id=node.get("databaseId"),
        url=node.get("detailsUrl"),
        started_at=moment(node.get("startedAt")),
        finished_at=moment(node.get("completedAt")),
        summary=node.get("summary") if node["name"] == DRCI_CHECK else None,
    )
