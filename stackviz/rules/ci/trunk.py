"""What the trunk's commits show about one cause."""

from dataclasses import dataclass
from itertools import groupby
from typing import Literal

from stackviz.rules.ci.causes import SharedError
from stackviz.rules.ci.errors import alike
from stackviz.rules.ci.history import TrunkRun

Result = Literal["same", "passed", "other"]  # "other": its job fails, and not with this error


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
    families = shared.families
    known = [(i, found) for i, run in enumerate(runs) if (found := _result(shared, families, run))]
    view = TrunkView(at_base=dict(known).get(base_index))
    if view.at_base is None and base and (at_base := _result(shared, families, base)):
        view.at_base, known = at_base, sorted([*known, (base_index, at_base)])
    if not known:
        return view
    view.passes_after_base = known[-1][1] == "passed" and known[-1][0] > base_index
    results = dict(known)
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
    for errors in run.failed.values():
        if any(key == error.key and alike(symptom, error.symptom) for key, symptom in errors):
            return "same"
    if not families.isdisjoint(run.failed):
        return "other"
    return None if families.isdisjoint(run.passed) else "passed"
