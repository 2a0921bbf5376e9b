"""What has been announced about a PR. It is stored, so a new field needs a default."""

from datetime import datetime

from stackviz.snapshot import Record


class BlockReason(Record, kw_only=True):
    """One thing that blocks a PR: a blocker, or one cause of its failing CI."""

    kind: str  # the blocker's
    key: str = ""  # tells reasons of one kind apart, and stays the same from push to push
    actor: str | None = None
    action: str | None = None  # the kind of step that was asked for
    in_draft: bool = False  # its PR is a draft, but PRs above it suffer
    # The rest is for CI failures.
    jobs: list[str] = []
    head: str | None = None
    vague: bool = False  # the jobs are known and their error is not
    origin_open: bool = False  # a lower PR may yet turn out to have caused it


class AnnouncedTurn(Record, kw_only=True):
    is_authors: bool  # or else the reviewer's
    after_review: datetime | None = None  # the time of the reviewer's review before it


class Announced(Record, kw_only=True):
    """It follows its PR when stacks join or split."""

    state: str = "unknown"
    moved_at: datetime | None = None  # when we watched it stop or start being open
    reasons: list[BlockReason] = []
    ready_head: str | None = None  # the commit that was said to be landable
    reverts: int = 0
    failed_merges: int = 0
    turns: dict[str, AnnouncedTurn] = {}  # by reviewer
