"""A stack's row on the board."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from django.core.cache import cache
from django.core.cache.utils import make_template_fragment_key
from django.template.loader import render_to_string
from django.utils.safestring import SafeString

from stackviz.rules.answers import StackAnswer
from stackviz.stacks.models import Repository, Stack
from stackviz.web.board import marks
from stackviz.web.board.steps import next_step

_STRIP_WIDTH = 6  # in glyphs
_MOST_RUNS = 3


class Strip(NamedTuple):
    runs: list[tuple[marks.Mark, int]]  # bottom first, each with its number of PRs
    hidden: int
    label: str
    approved: int
    open: int
    reviewed: bool  # saved files often say nothing of reviews


def draw(
    repositories: Sequence[Repository], stack_ids: list[int], *, me: str, show_wait: bool
) -> dict[int, SafeString]:
    """Each stack's row, by id. A sync changes few stacks, so each is cached by its version."""
    places = {repository.pk: repository for repository in repositories}
    variant = [me, show_wait, *(repository.name for repository in repositories)]
    versions = Stack.objects.filter(pk__in=stack_ids).values_list("pk", "version")
    keys = {pk: make_template_fragment_key("row", [pk, v, *variant]) for pk, v in versions}
    cached = cache.get_many(keys.values())
    for stack in Stack.objects.filter(pk__in=[pk for pk, key in keys.items() if key not in cached]):
        stack.repository = places[stack.repository_id]
        step = next_step(stack.answer, me)
        waited = step.since if step and step.me else show_wait and stack.answer.since
        context = {
            "repository": stack.repository,
            "show_repository": len(places) > 1,
            "answer": stack.answer,
            "step": step,
            "strip": strip(stack.answer),
            "when": waited or stack.answer.activity_at,
        }
        cached[keys[stack.pk]] = render_to_string("board/row.html", context)
        cache.set(keys[stack.pk], cached[keys[stack.pk]])
    return {pk: cached[key] for pk, key in keys.items() if key in cached}


def strip(stack: StackAnswer) -> Strip:
    """A glyph for each PR. A deep stack shows runs of equal glyphs, around its root blocker."""
    kinds = marks.blocker_kinds(stack)
    glyphs = [marks.overall(member, kinds.get(member.number, [])) for member in stack.pulls]
    runs = [(glyph, 1) for glyph in glyphs]
    if len(runs) > _STRIP_WIDTH:
        runs = [(glyph, len(list(run))) for glyph, run in groupby(glyphs)]
        root = next((i for i, (glyph, _) in enumerate(runs) if glyph.colour == "blocked"), 0)
        start = max(min(root - 1, len(runs) - _MOST_RUNS), 0)
        runs = runs[start : start + _MOST_RUNS]
    still_open = [member for member in stack.pulls if member.state == "open"]
    return Strip(
        runs,
        hidden=len(glyphs) - sum(count for _, count in runs),
        label=", ".join(f"{n} {word}" for word, n in Counter(g.word for g in glyphs).items()),
        approved=sum(member.approved for member in still_open),
        open=len(still_open),
        reviewed=any(member.approved or member.reviewers for member in still_open),
    )
