from collections import defaultdict

from stackviz.rules.facts import Observations, RepositoryFacts
from stackviz.rules.judge import Judge
from stackviz.rules.parsing import read_facts
from tests.factories import REPO, at


class Outcome:
    def __init__(self, judged):
        self.stacks = [one.stack for one in judged]
        self.pulls = {number: pull for one in judged for number, pull in one.pulls.items()}

    def __getitem__(self, number):
        return self.pulls[number]

    @property
    def stack(self):
        (only,) = self.stacks
        return only

    @property
    def parents(self):
        return {n: pull.parent for n, pull in self.pulls.items() if pull.state == "open"}

    @property
    def orders(self):
        return sorted([member.number for member in stack.pulls] for stack in self.stacks)

    def kinds(self, number):
        return [blocker.kind for blocker in self[number].blockers]

    def story(self, number):
        return [e.kind for e in self[number].events if e.kind in ("landed", "reverted")]


def judge(*snapshots, commits=None, now=None, **repository):
    """Run the rules once, with no database and nothing remembered."""
    facts = RepositoryFacts(REPO, f"https://github.com/{REPO}", "main", **repository)
    pulls = {snapshot.number: read_facts(snapshot, {REPO}) for snapshot in snapshots}
    judged = Judge(facts, pulls, commits or {}, defaultdict(Observations), {}, now or at(60))
    return Outcome(judged.stacks())
