"""One change in a stack's situation, put into words."""

from stackviz.accounts import address
from stackviz.rules.answers import Action
from stackviz.snapshot import Record

EVENTS = {
    "your_turn": "Your turn",
    "blocked": "Blocked",
    "unblocked": "Unblocked",
    "ready": "Ready",
    "merge_failed": "Merge failed",
    "landed": "Landed",
    "reverted": "Reverted",
    "digest": "Daily digest",
}
# Each event's icon, and its colour as the board names it.
_LOOKS = {
    "your_turn": ("comment", "pending"),
    "blocked": ("x-circle-fill", "blocked"),
    "unblocked": ("check-circle", "passing"),
    "ready": ("check-circle-fill", "ready"),
    "merge_failed": ("x-circle-fill", "blocked"),
    "landed": ("git-merge", "landed"),
    "reverted": ("undo", "reverted"),
    "digest": ("graph", "muted"),
    "test": ("paper-airplane", "passing"),
}


class Notice(Record, kw_only=True):
    events: list[str]  # everything this change amounts to, the most telling first
    headline: str
    title: str  # the stack's
    details: list[str] = []
    actions: list[Action] = []
    next_step: str | None = None  # the actions, in words
    command: str | None = None  # the first action's
    turn_of: list[str] = []  # for "your_turn": a login, or a team and its members, in lower case
    pull: int | None = None  # the PR to look at
    incident: str | None = None  # set when an incident is the only reason for the change
    repo: str = ""
    path: str = "/"

    @property
    def event(self) -> str:
        return self.events[0]

    @property
    def actors(self) -> set[str]:
        return {action.actor.lower() for action in self.actions if action.actor}

    @property
    def label(self) -> str:
        return EVENTS.get(self.event, "Test")

    @property
    def icon(self) -> str:
        return _LOOKS[self.event][0]

    @property
    def tone(self) -> str:
        return _LOOKS[self.event][1]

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
