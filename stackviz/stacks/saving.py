"""Write judged stacks to the database. Only what differs from the stored answer is written."""

from collections import defaultdict
from collections.abc import Mapping
from datetime import datetime

from stackviz.rules.answers import StackAnswer
from stackviz.rules.facts import Observations
from stackviz.rules.judge import JudgedStack
from stackviz.stacks import indexes
from stackviz.stacks.encoding import to_json
from stackviz.stacks.models import (
    OUTDATED,
    UNDATED,
    Landing,
    PullRequest,
    Repository,
    Stack,
    StackRedirect,
)
from stackviz.stacks.neighbourhood import StoredPull
from stackviz.stacks.signals import Rebuild, StackChange, stacks_changed

_STACK_FIELDS = [
    "name", "open", "verdict", "size", "activity_at", "waits_on", "since", "look_again_at",
    "base_sha", "version", "answer_json",
]  # fmt: skip
_PULL_FIELDS = [
    "stack",
    "position",
    "parent",
    "state",
    "archived",
    "title",
    "author",
    "observations_json",
    "answer_json",
]


class Saver:
    """Needs the repository's lock."""

    def __init__(
        self, repository: Repository, rows: Mapping[int, StoredPull], now: datetime
    ) -> None:
        self.repository, self.rows, self.now = repository, rows, now
        self.former_pulls: dict[int, list[int]] = defaultdict(list)
        for row in rows.values():
            if row.stack_id:
                self.former_pulls[row.stack_id].append(row.number)
        self.stored = Stack.objects.in_bulk(list(self.former_pulls))

    def save(
        self, stacks: list[JudgedStack], observations: Mapping[int, Observations], quiet: bool
    ) -> None:
        changes, pulls = [], []
        for judged in stacks:
            stack = self._stack(judged)
            changed = self._changed_pulls(judged, stack, observations)
            before = self.stored.pop(stack.pk, None)
            if changed or not before or before.answer_json != stack.answer_json:
                former = self.former_pulls[before.pk] if before else []
                changes.append(
                    StackChange(stack, former, judged.stack, judged.pulls, judged.group.absorbed)
                )
                pulls += changed
            elif before.look_again_at != stack.look_again_at:
                Stack.objects.filter(pk=stack.pk).update(look_again_at=stack.look_again_at)
        self._drop_strays(stacks)
        if changes or self.stored:
            self._write(changes, pulls)
            stacks_changed.send(Stack, rebuild=Rebuild(self.repository, changes, quiet))
            self._retire(changes)

    def _stack(self, judged: JudgedStack) -> Stack:
        answer, before = judged.stack, self.stored.get(judged.group.stack or 0)
        size = sum(member.state == "open" for member in answer.pulls)
        waits_on = answer.waits_on or ""
        if name := self._given_name(judged):
            answer.title = name
        if since := answer.since or answer.activity_at:
            goes_on = before and _is_same_wait(before, answer)
            answer.since = min(since, before.since) if before and goes_on else since
        stack = Stack(
            pk=judged.group.stack,
            repository=self.repository,
            name=name,
            open=size > 0,
            verdict=answer.verdict,
            size=size,
            activity_at=answer.activity_at or (before.activity_at if before else self.now),
            waits_on=waits_on,
            since=answer.since or UNDATED,
            look_again_at=answer.look_again_at,
            base_sha=(answer.base_sha or "")[:64],
            version=self.repository.version + 1,
            answer_json=to_json(answer),
        )
        stack.answer = answer
        return stack

    def _given_name(self, judged: JudgedStack) -> str:
        """Its own, or else that of a stack that joined it."""
        pks = [judged.group.stack, *judged.group.absorbed]
        return next(
            (self.stored[pk].name for pk in pks if pk in self.stored and self.stored[pk].name), ""
        )

    def _changed_pulls(
        self, judged: JudgedStack, stack: Stack, observations: Mapping[int, Observations]
    ) -> list[PullRequest]:
        changed = []
        for position, (number, answer) in enumerate(judged.pulls.items()):
            row = self.rows.get(number)
            answer_json, observations_json = to_json(answer), to_json(observations[number])
            stored = row and (row.stack_id, row.position, row.answer_json, row.observations_json)
            if stored != (stack.pk, position, answer_json, observations_json):
                pull = PullRequest(
                    repository=self.repository,
                    number=number,
                    stack=stack,
                    position=position,
                    parent=answer.parent,
                    state=answer.state,
                    archived=number in judged.archived,
                    title=answer.title or "",
                    author=(answer.author or "").lower()[:100],
                    observations_json=observations_json,
                    answer_json=answer_json,
                )
                pull.answer = answer
                changed.append(pull)
        return changed

    def _drop_strays(self, stacks: list[JudgedStack]) -> None:
        """Placeholders that nothing names any more, and numbers that turned out to be no PR."""
        placed = {number for judged in stacks for number in judged.pulls}
        strays = [row for number, row in self.rows.items() if number not in placed and row.stack_id]
        if strays:
            PullRequest.objects.filter(pk__in=[r.pk for r in strays if not r.facts_json]).delete()
            missing = [row.pk for row in strays if row.facts_json]
            Landing.objects.filter(pull__in=missing).delete()
            PullRequest.objects.filter(pk__in=missing).update(
                stack=None, parent=None, state="unknown", answer_json=""
            )

    def _write(self, changes: list[StackChange], pulls: list[PullRequest]) -> None:
        self.repository.version += 1
        self.repository.save(update_fields=["version"])
        Stack.objects.bulk_create(
            [change.stack for change in changes],
            update_conflicts=True,
            unique_fields=["id"],
            update_fields=_STACK_FIELDS,
        )
        PullRequest.objects.bulk_create(
            pulls,
            update_conflicts=True,
            unique_fields=["repository", "number"],
            update_fields=_PULL_FIELDS,
        )
        indexes.update(self.repository, changes, pulls)

    def _retire(self, changes: list[StackChange]) -> None:
        """Stacks that nothing continues: joined ones leave a redirect."""
        for change in changes:
            if change.absorbed:
                StackRedirect.objects.filter(stack__in=change.absorbed).update(stack=change.stack)
                StackRedirect.objects.bulk_create(
                    StackRedirect(id=old, stack=change.stack) for old in change.absorbed
                )
        if self.stored:
            Stack.objects.filter(pk__in=self.stored).delete()


def _is_same_wait(before: Stack, after: StackAnswer) -> bool:
    """A push that fails again, or a new comment, does not restart a wait. A passed turn does."""
    if (before.verdict, before.waits_on) != (after.verdict, after.waits_on or ""):
        return False
    if before.answer_json != OUTDATED and before.answer.turn != after.turn:
        return False
    # A review's turns have dates of their own, and can pass there and back between two syncs.
    is_review = any(step.kind in ("review", "respond") for step in after.actions[:1])
    return not (is_review and after.since)
