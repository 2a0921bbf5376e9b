"""A stack's line on the board. It is the same for every viewer, so it is drawn once a version."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import groupby

from django.core.cache import cache
from django.template import Context, Engine
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from stackviz.stacks.models import Repository, Stack
from stackviz.web.templatetags.ui import LOOKS, glyph, icon

_STRIP_WIDTH = 7  # in glyphs


def draw(
    repositories: Sequence[Repository], ids: Iterable[int], *, show_wait: bool
) -> dict[int, SafeString]:
    """Each stack's line, by id. `show_wait` dates it by its wait, not by its last activity."""
    names = {repository.pk: repository.name for repository in repositories}
    versions = Stack.objects.filter(id__in=ids).values_list("id", "version")
    keys = {f"row:{pk}:{version}:{len(names)}:{show_wait}": pk for pk, version in versions}
    rows = {keys[key]: row for key, row in cache.get_many(keys).items()}
    missing = {pk: key for key, pk in keys.items() if pk not in rows}
    template = Engine.get_default().get_template("board/row.html")
    for stack in Stack.objects.filter(id__in=missing):
        answer = stack.answer
        good_news = (
            answer.summary.partition(";")[0]
            if answer.landable and answer.verdict != "landing"
            else ""
        )
        values = {
            "id": str(stack.pk),
            "repository": names[stack.repository_id],
            "place": names[stack.repository_id].partition("/")[2] if len(names) > 1 else "",
            "answer": answer,
            "verdict": icon("stop", "muted")
            if answer.verdict == "blocked"
            else glyph(answer.verdict),
            "good_news": good_news,
            "rest": answer.summary.removeprefix(good_news),
            "strip": strip(tuple(member.tone for member in answer.pulls)),
            "when": (show_wait and answer.since) or answer.activity_at,
        }
        rows[stack.pk] = template.render(Context(values, use_l10n=False))
        cache.set(missing[stack.pk], rows[stack.pk])
    return rows


@lru_cache(maxsize=4096)
def strip(tones: tuple[str, ...]) -> SafeString:
    """A glyph for each PR, bottom first. A deep stack shows runs, around its root blocker."""
    runs = [(tone, 1) for tone in tones]
    hidden = 0
    if len(runs) > _STRIP_WIDTH:
        runs = [(tone, len(list(run))) for tone, run in groupby(tones)]
        root = next((i for i, run in enumerate(runs) if run[0] in ("blocked", "reverted")), 0)
        start = max(min(root - 1, len(runs) - 3), 0)
        runs = runs if len(runs) <= 4 else runs[start : start + 3]
        hidden = len(tones) - sum(count for _, count in runs)
    words = (f"{LOOKS[tone][1]}: {count}" for tone, count in Counter(tones).items())
    return format_html(
        '<span class="strip" role="img" title="{}">{}{}</span>',
        ", ".join(words),
        format_html_join("", "{}", ((_run(tone, count),) for tone, count in runs)),
        f" +{hidden}" if hidden else "",
    )


def _run(tone: str, count: int) -> SafeString:
    return format_html("{}<span>{}</span>", glyph(tone), count) if count > 1 else glyph(tone)
