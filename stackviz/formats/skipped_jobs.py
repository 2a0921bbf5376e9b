"""The jobs that a skipped job's name stands for: GitHub does not expand a skipped matrix."""

from collections.abc import Iterable


class SkippedJobs:
    def __init__(self, names: Iterable[str]) -> None:
        self._starts = tuple(n.partition("${{")[0] if "${{" in n else f"{n} " for n in names)

    def __contains__(self, name: str) -> bool:
        return f"{name} ".startswith(self._starts)
