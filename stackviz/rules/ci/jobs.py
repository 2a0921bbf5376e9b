"""What a CI job's name says."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

from stackviz.snapshot import Checks

_SHARD = re.compile(
    r", (?P<a>\d{1,4}), (?P<b>\d{1,4})(?:, [^()]*)?(?=\))"  # (config, 2, 5, runner)
    r"|(?<![\w.])(?:shard )?(?P<c>\d{1,4})(?:/| of )(?P<d>\d{1,4})(?![\w.])"
    r"|\bshard[ _=:-]{0,2}\d{1,4}\b",
    re.IGNORECASE,
)
_LABEL_CHECK = re.compile(
    r"\b(?:check|require[ds]?|verify)[ _-](?:pr[ _-])?labels?\b|\blabels?[ _-]check", re.IGNORECASE
)
_ABOUT_THE_PULL = re.compile(
    r"(?:^|/ )label(?:s| pr)?$|\bcla(?: a)?ssistant"
    r"|(?:\b|easy)cla\b|\bdco\b|pr-sanity-check|mergeability|\bdr\.ci\b|\blabeler\b"
    r"|auto[ -]request[ -]review|internal-only changes|\bimport status\b",
    re.IGNORECASE,
)
_BUILD = re.compile(r"\b(?:build|compile|docs?)\b", re.IGNORECASE)
_STATIC = re.compile(
    r"lint|style|format|fmt\b|spell|typ(?:e|ing)|mypy|pyright|ruff|flake8|clippy|pre-commit|docs?\b",
    re.IGNORECASE,
)
_TEST = re.compile(r"test", re.IGNORECASE)


@lru_cache(maxsize=8192)
def family(job: str) -> str:
    """The name without shard and runner, between which tests move."""
    return _SHARD.sub("", job).replace(" ()", "").replace(", )", ")").strip()


def workflow(job: str) -> str:
    """For a check that is no job of a workflow, its own name."""
    return job.partition(" / ")[0]


def is_static_check(job: str) -> bool:
    return bool(_STATIC.search(job)) and not _TEST.search(job.partition(" / ")[2] or job)


def is_label_check(job: str) -> bool:
    return bool(_LABEL_CHECK.search(job))


@lru_cache(maxsize=8192)
def is_about_the_pull(job: str) -> bool:
    """Label, CLA and sanity checks test no code, so they are never inherited or proof of health."""
    return is_label_check(job) or bool(_ABOUT_THE_PULL.search(job))


def is_always_called_new(job: str) -> bool:
    """Dr. CI does not compare a linter's failure with the merge base."""
    return "lint" in job.lower()


def is_never_flaky(job: str) -> bool:
    """Dr. CI does not excuse these, so there is no need to wait for its word."""
    step = job.rpartition(" / ")[2].partition(" (")[0]
    builds = _BUILD.search(step) and not _TEST.search(step)
    return bool(builds) or is_always_called_new(job) or is_about_the_pull(job)


def builds_docker_images(job: str) -> bool:
    return job.startswith("docker-builds")


def spellings(job: str) -> tuple[str, str]:
    """Until late 2023 the bots left the workflow out of a job's name."""
    return job, job.partition(" / ")[2] or job


def all_spellings(jobs: Iterable[str]) -> set[str]:
    return {name for job in jobs for name in spellings(job)}


def passed_families(checks: Checks | None, failed: Iterable[str]) -> set[str]:
    """The jobs of which every shard is known to have passed."""
    if not checks or not checks.passed:
        return set()
    shards: dict[str, set[tuple[int, int]]] = defaultdict(set)
    for job in checks.passed:
        shards[family(job)].add(_shard(job))
    unfinished = {family(job) for job in (*failed, *(checks.running or []), *checks.skipped)}
    return {
        name
        for name, seen in shards.items()
        if name not in unfinished
        and all((n, total) in seen for total in {t for _, t in seen} for n in range(1, total + 1))
    }


@lru_cache(maxsize=8192)
def _shard(job: str) -> tuple[int, int]:
    match = _SHARD.search(job)
    if not match or not (match["a"] or match["c"]):
        return 1, 1
    return int(match["a"] or match["c"]), int(match["b"] or match["d"])
