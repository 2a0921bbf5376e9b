"""A random repository with planted bugs, flaky tests, outages and trunk breaks, and the truth."""

import random
from dataclasses import dataclass, field

from tests.fake_github import check

JOBS = ["CI / unit (a)", "CI / unit (b)", "CI / unit (c)"]
TESTS = [f"tests/test_{n % 3}.py::test_{n}" for n in range(60)]
BUGS = ["assert 1 == 2", "TypeError: bad argument", "KeyError: 'size'", "ValueError: empty"]
FLAKE = "TimeoutError: no answer"
EXIT = "##[error]Process completed with exit code 1.\n"


@dataclass
class Head:
    """A commit that CI runs on. `broken` has the message and blame of each test that must fail."""

    broken: dict
    fail_fast: bool = False
    runs: list = field(default_factory=list)
    truth: dict = field(default_factory=dict)  # by job: the blame of each test that last failed

    @property
    def has_bug(self):
        return any(blame != "trunk" for _, blame in self.broken.values())


class Planted:
    def __init__(self, repo, seed):
        self.repo, self.random = repo, random.Random(seed)
        self.flaky = self.random.sample(TESTS, 3)
        self.fail_fast = self.random.random() < 0.3
        self.trunk, self.breaks, self.heads = [], {}, {}

    def live_a_while(self):
        for number, head in self.heads.items():
            for job in [job for job in JOBS if head.truth[job] and self.random.random() < 0.5]:
                self._run(head, job)
            self.repo.set_checks(number, head.runs)
        for _ in range(3):
            self._commit()
        for _ in range(4):
            self._open_stack()

    def _commit(self):
        if self.breaks and self.random.random() < 0.35:
            self.breaks.popitem()
        elif self.random.random() < 0.2:
            self.breaks[self.random.choice(TESTS)] = self.random.choice(BUGS), "trunk"
        oid, head = self.repo.commit("Work"), Head(dict(self.breaks))
        if self.random.random() < 0.8:  # of commits that are pushed together, only one is tested
            self.repo.commit_checks[oid] = self._run_all(head)
        self.trunk.append((oid, head))

    def _open_stack(self):
        repo, (base, under) = self.repo, self.random.choice(self.trunk[-5:])
        first = len(repo.pulls) + 1
        numbers = list(range(first, first + self.random.randint(1, 3)))
        tip, repo.refs["main"] = repo.refs["main"], base
        repo.open_stack(numbers, author=f"dev{self.random.randrange(8)}")
        repo.refs["main"] = tip
        broken = dict(under.broken)
        for number in numbers:
            broken = {t: (m, b.replace("this", "lower")) for t, (m, b) in broken.items()}
            test, message = self.random.choice(TESTS), self.random.choice(BUGS)
            # A bug that fails just as the base already does is one that nobody could see.
            before, blame = broken.get(test, (None, "trunk"))
            if self.random.random() < 0.25 and blame == "trunk" and before != message:
                broken[test] = message, "this_pr"
            head = self.heads[number] = Head(dict(broken), self.fail_fast)
            repo.set_checks(number, self._run_all(head))
            repo.review(number, "rev")

    def _run_all(self, head):
        for job in self.random.sample(JOBS, len(JOBS)):
            if head.fail_fast and any(head.truth.values()):
                head.runs.append(check(job, "CANCELLED"))
                head.truth[job] = {None: "cancelled"}
            else:
                self._run(head, job)
        return head.runs

    def _run(self, head, job):
        ours = TESTS[JOBS.index(job) :: len(JOBS)]
        flakes = [test for test in self.flaky if self.random.random() < 0.08]
        failed = dict.fromkeys(flakes, (FLAKE, "flaky")) | head.broken
        failed = {test: failed[test] for test in ours if test in failed}
        log = "".join(f"FAILED {test} - {message}\n" for test, (message, _) in failed.items())
        head.truth[job] = {test: blame for test, (_, blame) in failed.items()}
        if self.random.random() < 0.02:
            log, head.truth[job] = "OSError: No space left on device\n", {None: "infrastructure"}
        head.runs.append(check(job, "FAILURE" if log else "SUCCESS"))
        if log and self.random.random() < 0.95:  # else it has expired
            self.repo.logs[head.runs[-1]["databaseId"]] = log + EXIT

    def truth(self, number, cause):
        """The right blame for a cause. One without a log stands for its job's first failure."""
        found = self.heads[number].truth[cause.jobs[0]]
        return found.get(cause.test) or next(iter(found.values()))
