"""What the trunk's commits show about one cause."""

from dataclasses import dataclass
from itertools import groupby
from typing import Literal

from stackviz.rules.ci.causes import SharedError
from stackviz.rules.ci.errors import alike
from stackviz.rules.ci.history import TrunkRun

# "other": its job fails with another error. "failed": the errors cannot be compared.
Result = Literal["same", "passed", "other", "failed"]


@dataclass
class TrunkView:
    """`fixed_in` and `broke_in` concern the failing stretch at the base, or else the latest."""

    at_base: Result | None = None
    failed_in: TrunkRun | None = None  # the first commit that is known to have it
    broke_in: TrunkRun | None = None  # the same, if the commit before it is known to pass
    fixed_in: TrunkRun | None = None  # set only if it has not failed since
    lasting: bool = False  # it failed on several commits in a row
    intermittent: bool = False  # it failed, passed and failed again
    before_base: bool = False  # the base is later than every commit that has it
    passes_after_base: bool = False  # the latest result is a pass, on a later commit


def view_trunk(shared: SharedError, base: TrunkRun | None, recent: list[TrunkRun]) -> TrunkView:
    """`recent` is oldest first. A base that is not among them is older."""
    shas = [run.sha for run in recent]
    runs = recent if not base or base.sha in shas else [base, *recent]
    base_index = shas.index(base.sha) if base and base.sha in shas else 0 if base else -1
    # The trunk may run the same tests in a workflow of its own, under other names.
    families = shared.families | {
        family
        for run in runs
        for family, errors in run.failed.items()
        if any(key == shared.error.key for key, _ in errors)
    }
    results = {index: _result(shared, families, run) for index, run in enumerate(runs)}
    if base:  # the PR's own copy has had the logs of these very jobs read
        results[base_index] = _result(shared, families, base) or results[base_index]
    view = TrunkView(at_base=results.get(base_index))
    if not (known := [(i, found) for i, found in results.items() if found not in (None, "failed")]):
        return view
    view.passes_after_base = known[-1][1] == "passed" and known[-1][0] > base_index
    stretches = [
        [index for index, _ in group]
        for fails, group in groupby(known, lambda pair: pair[1] == "same")
        if fails
    ]
    if not stretches:
        return view
    stretch = next((each for each in stretches if base_index in each), stretches[-1])
    last = stretches[-1][-1]
    view.failed_in, view.lasting = runs[stretch[0]], len(stretch) > 1
    view.intermittent = sum(len(each) == 1 for each in stretches) > 1 and not view.lasting
    view.before_base = last < base_index
    if results.get(stretch[0] - 1) == "passed" and runs[stretch[0] - 1].sha in shas:
        view.broke_in = view.failed_in
    view.fixed_in = next((runs[i] for i, found in known if i > last and found == "passed"), None)
    return view


def _result(shared: SharedError, families: set[str], run: TrunkRun) -> Result | None:
    error = shared.error
    theirs = {
        key
        for errors in run.failed.values()
        for key, symptom in errors
        if key != error.key or alike(symptom, error.symptom)
    }
    if error.key in theirs or (error.logged_keys and theirs.issuperset(error.logged_keys)):
        return "same"
    if failed := [run.failed[family] for family in families & run.failed.keys()]:
        return "other" if all(failed) and (error.test or error.logged_keys) else "failed"
    return None if families.isdisjoint(run.passed) else "passed"
