"""From failed jobs to the few errors behind them."""

from dataclasses import dataclass, field
from datetime import datetime

from stackviz.rules.answers import Cause
from stackviz.rules.ci import jobs
from stackviz.rules.ci.classifiers.base import FailedJob
from stackviz.rules.ci.errors import Error


@dataclass
class SharedError:
    """The jobs of one head that fail with one error."""

    error: Error
    jobs: list[FailedJob] = field(default_factory=list)
    consequences: list[FailedJob] = field(default_factory=list)
    log_url: str | None = None

    @property
    def all_jobs(self) -> list[FailedJob]:
        return self.jobs + self.consequences

    @property
    def families(self) -> set[str]:
        return {jobs.family(job.name) for job in self.jobs}

    @property
    def categories(self) -> set[str]:
        return {job.category for job in self.jobs}

    @property
    def failed_at(self) -> datetime | None:
        return min(filter(None, (job.check.finished_at for job in self.jobs)), default=None)

    def add(self, job: FailedJob, error: Error) -> None:
        if not self.jobs or (error.lines and not self.error.lines):
            self.error, self.log_url = error, job.check.url
        self.jobs.append(job)

    def as_cause(self) -> Cause:
        error = self.error
        return Cause(
            key=error.key,
            text=error.text,
            jobs=[job.name for job in self.jobs],
            consequences=[job.name for job in self.consequences],
            blocking=any(job.blocking for job in self.all_jobs),
            infra=error.infra,
            generic=error.generic,
            own=all(jobs.is_about_the_pull(job.name) for job in self.jobs),
            test=error.test,
            reproduce=error.reproduce,
            log=list(error.lines),
            telling=error.telling,
            log_url=self.log_url,
        )


def group_errors(failed: list[FailedJob]) -> dict[str, SharedError]:
    grouped: dict[str, SharedError] = {}
    for job in failed:
        for error in [] if job.caused_by else job.errors:
            grouped.setdefault(error.key, SharedError(error)).add(job, error)
    for job in failed:
        if job.caused_by:
            grouped[job.caused_by.errors[0].key].consequences.append(job)
    return grouped


def ranked_causes(grouped: dict[str, SharedError]) -> list[Cause]:
    causes = [shared.as_cause() for shared in grouped.values()]
    return sorted(causes, key=lambda cause: (not cause.blocking, -len(cause.jobs), cause.text))


def is_label_cause(cause: Cause) -> bool:
    return cause.own and all(map(jobs.is_label_check, cause.jobs))
