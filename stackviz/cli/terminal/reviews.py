"""A PR's reviewers, and what is new to each."""

from collections.abc import Iterator

import msgspec

from stackviz.cli.terminal.output import Line
from stackviz.rules.answers import Reviewer
from stackviz.rules.review import wording
from stackviz.stacks.public import Pull


def review_lines(pull: Pull) -> Iterator[Line]:
    if pull.state != "open" or not pull.reviewers:
        return
    yield from ([], [("Reviewers", "bold")])
    for reviewer in msgspec.convert(pull.reviewers, list[Reviewer], from_attributes=True):
        notes = filter(None, [wording.whose_turn(reviewer), wording.since_review(reviewer)])
        yield [f"  {reviewer.name} {wording.state(reviewer)}", *((f" · {n}", "dim") for n in notes)]
        yield from ([(f"      {path}", "dim")] for path in reviewer.changed_files)
        if diff := reviewer.diff_url or reviewer.diff_command:
            yield [("      See the change: ", "dim"), diff]
