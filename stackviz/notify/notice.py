"""One change in a stack's situation, put into words."""

from stackviz.accounts import address
from stackviz.snapshot import Record

EVENTS = {
    "blocked": "Blocked",
    "unblocked": "Unblocked",
    "ready": "Ready",
    "merge_failed": "Merge failed",
    "landed": "Landed",
    "reverted": "Reverted",
}
_TONES = {"unblocked": "passing", "merge_failed": "blocked", "test": "passing"}


class Notice(Record, kw_only=True):
    events: list[str]  # everything this change amounts to, the most telling first
    headline: str
    title: str  # the stack's
    details: list[str] = []
    next_step: str | None = None
    command: str | None = None
    pull: int | None = None  # the PR to look at
    incident: str | None = None  # set when an incident is the only reason for the change
    repo: str = ""
    path: str = "/"

    @property
    def event(self) -> str:
        return self.events[0]

    @property
    def label(self) -> str:
        return EVENTS.get(self.event, "Test")

    @property
    def tone(self) -> str:
        """The board's look for this event."""
        return _TONES.get(self.event, self.event)

    @property
    def subject(self) -> str:
        return f"[{self.repo}] {self.label}: {self.title}" if self.repo else self.title

    @property
    def url(self) -> str:
        return address.site() + self.path

    @property
    def lines(self) -> list[str]:
        """The body, without the link."""
        step = [f"Next: {self.next_step}"] if self.next_step else []
        return [self.headline, *self.details, *step]
