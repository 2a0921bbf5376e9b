"""An invented PR, with all that ever happens to it."""

import hashlib
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal, NamedTuple

from stackviz.snapshot import Comment, Review, ReviewEvent, StateChange
from stackviz.sources.demo import NAME, text
from stackviz.sources.demo.text import Fail

Mode = Literal["classic", "direct", "branches"]


def sha(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:40]


@dataclass
class Push:
    at: datetime
    sha: str
    listed: list[int]
    failures: Sequence[Fail]
    running: int = 0
    revision: int = 0  # how often the PR had been amended
    based_at: datetime | None = None  # when the trunk under it was fetched
    base: str | None = None


class Thread(NamedTuple):
    line: int
    comments: list[Comment]
    resolved: bool


@dataclass
class Pull:
    number: int
    title: str
    author: str
    mode: Mode
    under: "Pull | None"
    body: str = ""
    draft: bool = False
    conflicts: bool = False
    ancestry_known: bool = True
    fetched: bool = True
    module: str = ""  # the file that it is about
    on_tip: bool = False  # or else on the latest commit that passed CI
    revision: int = 0
    broke: Sequence[Fail] = ()  # on the trunk, before its last revert
    labels: list[str] = field(default_factory=lambda: ["topic: not user facing"])
    asked: list[str] = field(default_factory=list)
    pushes: list[Push] = field(default_factory=list)
    comments: list[Comment] = field(default_factory=list)
    reviews: list[Review] = field(default_factory=list)
    requests: list[ReviewEvent] = field(default_factory=list)  # those after the first
    threads: list[Thread] = field(default_factory=list)
    changes: list[StateChange] = field(default_factory=list)

    @property
    def area(self) -> str:
        tags = re.findall(r"\[([a-z]+)\]", self.title)
        return tags[-1] if tags else "core"

    @property
    def head_ref(self) -> str:
        if self.mode == "branches":
            return f"{self.author}/{re.sub('[^a-z]+', '-', self.title.lower())}"
        return f"gh/{self.author}/{self.number % 1000}/head"

    def head(self, at: datetime) -> Push:
        return [push for push in self.pushes if push.at <= at][-1]

    def open_parent(self, at: datetime) -> "Pull | None":
        return self.under if self.under and not self.under.closed_by(at) else None

    def closed_by(self, at: datetime) -> bool:
        return sum(change.at <= at for change in self.changes) % 2 == 1

    def job_links(self, jobs: Iterable[str]) -> list[str]:
        return [f"[{job}]({text.job_url(NAME, self.pushes[-1].sha, job)})" for job in jobs]
