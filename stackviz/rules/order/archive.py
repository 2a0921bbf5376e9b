"""Keeps a long-lived stack short, by moving its oldest finished PRs to stacks of their own."""

from collections.abc import Mapping
from datetime import datetime

from stackviz.rules.facts import PullFacts
from stackviz.rules.history.events import EARLIEST, History
from stackviz.rules.order.grouping import Group

KEPT = 10  # finished PRs that an open stack always keeps, besides those that its open PRs name
ARCHIVE_SIZE = 20


def split_off_archives(
    group: Group, pulls: Mapping[int, PullFacts], histories: Mapping[int, History]
) -> list[Group]:
    """Take the archives out of a stack with open PRs, and return them."""

    def finished_at(number: int) -> tuple[datetime, int]:
        outcome = histories[number].outcome
        return (outcome and outcome.at) or pulls[number].pull.closed_at or EARLIEST, number

    states = {number: histories[number].state for number in group.members}
    in_use = {n for number, state in states.items() if state == "open" for n in pulls[number].named}
    finished = [number for number, state in states.items() if state in ("landed", "closed")]
    old = [number for number in sorted(finished, key=finished_at)[:-KEPT] if number not in in_use]
    archives = []
    while len(old) >= ARCHIVE_SIZE:
        members, old = set(old[:ARCHIVE_SIZE]), old[ARCHIVE_SIZE:]
        group.members -= members
        archives.append(Group(members))
    return archives
