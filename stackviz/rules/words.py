"""Small pieces of the sentences that people read."""

from collections.abc import Sequence

_UNITS = [(31_536_000, "y"), (2_592_000, "mo"), (86_400, "d"), (3600, "h"), (60, "min"), (1, "s")]


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def duration(seconds: float) -> str:
    size, unit = next((step for step in _UNITS if seconds >= step[0]), _UNITS[-1])
    return f"{int(max(seconds, 0) // size)} {unit}"


def listing(items: Sequence[str], most: int = 3) -> str:
    if len(items) > most:
        items = [*items[: most - 1], f"{len(items) - most + 1} more"]
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def pulls(numbers: Sequence[int]) -> str:
    if len(numbers) > 3:
        return f"{len(numbers)} PRs, up to #{numbers[-1]},"
    return listing([f"#{number}" for number in numbers])


def the_pulls(number: int) -> str:
    return "the PR" if number == 1 else f"the {number} PRs"


def conflict(files: Sequence[str]) -> str:
    return f"a conflict in {listing(files)}" if files else "a conflict with the trunk"


def clip(text: str, length: int = 90) -> str:
    line = " ".join(text[: length * 4].split())
    return line.rstrip(".:") if len(line) <= length else line[: length - 1].rstrip() + "…"


def quote(text: str | None) -> str:
    return f"“{clip(text)}”" if text else ""
