"""What is timed inside one process: pages, the API and the store."""

import itertools
import random
import time
from collections.abc import Callable, Iterator
from typing import NamedTuple

from bs4 import BeautifulSoup
from django.core.cache import cache
from django.core.handlers.wsgi import WSGIHandler
from django.test import Client
from django.utils import timezone
from msgspec.structs import replace

from stackviz.accounts.models import Person, Team
from stackviz.formats.logs import explain
from stackviz.snapshot import Checks, FailedCheck
from stackviz.sources.demo import NAME, text
from stackviz.stacks import repositories, store
from stackviz.sync.models import ServerToken
from tests.benchmarks import generate, logs
from tests.benchmarks.floor import getter

HTMX = {"HTTP_HX_REQUEST": "true"}
BOARDS = {
    "Mine": "?scope=mine",
    "a team": "?scope=team:core",
    "All": "?scope=all",
    "`author:dev3`": "?q=author:dev3",
    "`is:blocked is:stacked`": "?q=is:blocked+is:stacked",
    '`label:"module: dist" sort:waiting`': "?q=label:%22module:+dist%22+sort:waiting",
    "`blocker:ci_failure -author:dev0`": "?q=blocker:ci_failure+-author:dev0",
    "`fuse kernel`": "?q=fuse+kernel",
    "`is:all stride`": "?q=is:all+stride",
}


class Case(NamedTuple):
    name: str
    budget: float | None  # in floors
    work: Callable[[], object]
    before: Callable[[], object] = lambda: None


class Bench:
    """The repository as its most active author sees it, signed in."""

    def __init__(self, repository, size):
        self.repository = repository
        self.deepest = size.finished + 1
        open_pulls = repository.pulls.filter(
            state="open", number__gt=self.deepest + generate.DEEPEST
        )
        self.numbers = sorted(open_pulls.values_list("number", flat=True))
        random.Random(1).shuffle(self.numbers)
        self.upcoming = itertools.cycle(self.numbers)
        self.originals = []
        self.failures = itertools.count()
        self.handler = WSGIHandler()
        repositories.update(repository, followed=True)
        ServerToken.objects.update_or_create(pk=1, defaults={"login": generate.VIEWER})
        Team.objects.get_or_create(slug="core", name="Core", logins=generate.TEAM)
        client = Client()
        client.force_login(Person.local())
        self.cookie = "; ".join(f"{name}={each.value}" for name, each in client.cookies.items())

    def get(self, address, status=200, **headers):
        return getter(address, status, self.handler, HTTP_COOKIE=self.cookie, **headers)

    def cases(self) -> Iterator[Case]:
        cache.clear()
        repositories.update(self.repository, synced_at=timezone.now())
        yield from self._boards()
        yield from self._pulls()
        api = self.get(f"/api/v1/repos/{NAME}/stacks?limit=100")
        yield Case("API, 100 stacks", 3, api)
        yield Case("API, 100 stacks, after a sync", 3, api, self._sync)
        yield self._poll()
        yield self._change("One PR changes", self.numbers)
        yield self._change("One PR changes, at the bottom of 40", [self.deepest])
        log = logs.typical()
        yield Case("Reading a log of 5 MB", 100, lambda: explain(log))
        yield from self._other_pages()

    def _boards(self) -> Iterator[Case]:
        for label, query in BOARDS.items():
            board = self.get(f"/{NAME}/{query}")
            yield Case(f"Board, {label}", 2, board)
            yield Case(f"Board, {label}, after a sync", 4, board, self._sync)
        for label in ("All", "`fuse kernel`", "`is:all stride`"):
            board = self.get(f"/{NAME}/{BOARDS[label]}")
            yield Case(f"Board, {label}, nothing cached", None, board, cache.clear)

    def _pulls(self) -> Iterator[Case]:
        deep = range(self.deepest, self.deepest + generate.DEEPEST)
        for kind, headers in (("page", {}), ("pane", HTMX)):
            for where, numbers in (("", self.numbers[:40]), (", in a stack of 40", deep)):
                pages = itertools.cycle(self.get(f"/{NAME}/pull/{n}", **headers) for n in numbers)
                cache.clear()
                yield Case(f"PR {kind}{where}", 1.6, lambda pages=pages: next(pages)())

    def _poll(self) -> Case:
        url, by_minute = f"/{NAME}/?scope=all", {}

        def prepare():
            time.sleep(2 * (timezone.now().second == 59))  # each minute has its own version
            if timezone.now().minute not in by_minute:
                page = BeautifulSoup(self.get(url)(), "html.parser").find(id="page")
                headers = {"HTTP_HX_TRIGGER": "poll", "HTTP_X_PAGE_VERSION": page["data-version"]}
                by_minute[timezone.now().minute] = self.get(url, 204, **HTMX, **headers)

        return Case(
            "Poll with nothing new", 0.5, lambda: by_minute[timezone.now().minute](), prepare
        )

    def _other_pages(self) -> Iterator[Case]:
        stack = self.repository.pulls.get(number=self.deepest).stack_id
        pages = {
            "Board with a stack of 40 open": f"/{NAME}/?scope=all&stack={stack}",
            "Map": f"/{NAME}/map?scope=all",
            "Stand-up": f"/{NAME}/standup?scope=all",
            "Failures": f"/{NAME}/failures?scope=all",
            "Activity": f"/{NAME}/activity?scope=all",
            "Waits": f"/{NAME}/waits?scope=all",
            "A team's status as Markdown": f"/{NAME}/status.md?scope=team:core",
            "Filter suggestions": f"/{NAME}/suggestions?q=author:d",
            "Graph of 40 PRs": f"/{NAME}/stack/{stack}/graph",
            "Timeline of 40 PRs": f"/{NAME}/stack/{stack}/timeline",
            "API, one PR": f"/api/v1/repos/{NAME}/pulls/{self.deepest + 20}",
            "Inbox": "/-/inbox",
            "Status page": "/-/status",
        }
        for name, address in pages.items():
            yield Case(f"{name}, nothing cached", None, self.get(address), cache.clear)

    def _change(self, name, numbers) -> Case:
        upcoming, ready = itertools.cycle(numbers), []

        def prepare():
            self._save(self._mended())
            ready.append(self._broken(next(upcoming)))

        return Case(name, 10, lambda: self._save([ready.pop()]), prepare)

    def _sync(self):
        """Changes ten PRs: five break, and the five before them are as they were."""
        self._save(self._mended())
        self._save([self._broken(next(self.upcoming)) for _ in range(5)])

    def _save(self, snapshots):
        changed = store.save_pulls(self.repository, snapshots)
        assert len(changed) == len(snapshots), "A change changed nothing"

    def _mended(self):
        now, originals, self.originals = timezone.now(), self.originals, []
        return [replace(pull, observed_at=now, updated_at=now) for pull in originals]

    def _broken(self, number):
        """The PR as a sync would bring it after one of its jobs failed in a new way."""
        now = timezone.now()
        pull = self.repository.pulls.get(number=number).snapshot
        self.originals.append(pull)
        job, passed = generate.JOBS[-1], generate.JOBS[:-1]
        failure = text.Fail(job, f"test/test_ops.py::OpsTest::test_case_{next(self.failures)}")
        report = text.drci_comment(NAME, number, pull.head_sha, [failure])
        failed = [FailedCheck(name=job, id=text.job_id(pull.head_sha, job), finished_at=now)]
        checks = Checks(
            sha=pull.head_sha,
            passed_count=len(passed),
            failed_count=1,
            passed=passed,
            failed=failed,
            running=[],
        )
        comments = [replace(pull.comments[0], body=report, updated_at=now), *pull.comments[1:]]
        return replace(pull, observed_at=now, updated_at=now, checks=checks, comments=comments)
