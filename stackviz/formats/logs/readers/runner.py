"""GitHub's runner, and the machine and network under it."""

import re
from collections.abc import Iterator

from stackviz.formats.logs.reading import Finding, Output, Rank, Reader, Rule
from stackviz.formats.logs.results import Kind

_FULL_DISK = r"no space left on device|not enough space on the disk|disk quota exceeded|\benospc\b"
FULL_DISK = re.compile(_FULL_DISK, re.IGNORECASE)
# Judged only on the error that ended a job: a failing test may well print these too.
INFRASTRUCTURE = re.compile(
    rf"{_FULL_DISK}|could not assume role|(?:unable to locate|could not load|no basic auth) cred"
    r"|is not authorized to perform|security token .{0,40}(?:expired|invalid)|toomanyrequests"
    r"|rate limit exceeded|pull rate limit|too many requests|bad gateway|service unavailable"
    r"|gateway time-?out|returned error: 5[0-9][0-9]|temporary failure (?:in name|resolving)"
    r"|tls handshake timeout|\beai_again\b|failed to download (?:action|archive)"
    r"|failed to lookup address|could not resolve host|rpc failed; |fatal: early eof"
    r"|npm (?:error|err!) .{0,20}(?:econnreset|etimedout|network)|condahttperror"
    r"|cannot connect to the docker daemon|failed to (?:create|finalize)artifact"
    r"|pod failed to come online"
    r"|failed to fetch https?:|nvidia-container-cli: init|could not select device driver"
    r"|host='[\w.]*(?:pypi|pythonhosted)\.org'.{0,40}(?:timed out|max retries)",
    re.IGNORECASE,
)
# The runner has put the results in the place of `${{ needs.JOB.result }}`.
_NEEDS = re.compile(
    r"alls-green|\"result\": ?\"(?:failure|cancelled)"
    r"|(?:\[ |if )[\"']?(?:failure|cancelled)[\"']? (?:==?|!=) "
    r"|(?:required|dependent|needed|upstream|previous|some|more) (?:\w+ )?jobs? .{0,20}fail",
    re.IGNORECASE,
)
_COLLECTOR_NAME = re.compile(
    r"(?<![a-z])(?:all|required|status|conclusion|results?|success|green|passed|done)(?![a-z])",
    re.IGNORECASE,
)


def is_collector(output: Output) -> bool:
    """Whether the job ran nothing, and only looked at the results of the jobs that it needs."""
    log, step = output.log, output.step
    if len(output) > 200 or any(each.is_script and each.start < step.start for each in log.steps):
        return False
    script = [line.strip() for line in log.script(step) if line.strip()]
    is_told = script == ["exit 1"] or {"failure", "cancelled"} & {*step.environment.values()}
    named = bool(is_told and _COLLECTOR_NAME.search(log.job))
    return named or any(map(_NEEDS.search, [*script, *step.environment.values()]))


def earlier_attempts(output: Output) -> Iterator[range]:
    """What the `retry` action ran before its last attempt."""
    if attempts := output.find("##[warning]Attempt ", r"\S+ [0-9]+ failed"):
        yield range(attempts[-1][0])


def full_disk(output: Output) -> Iterator[Finding]:
    for clue in ("o space left on device", "enough space on the disk", "isk quota exceeded"):
        for index, match in output.find(clue, r"(?!.*(?i:warning))"):
            block = output.block(index - 5, index + 3)
            yield Finding(index, match.string, Rank.FATAL, block, Kind.INFRASTRUCTURE)


def _stopped(kind: Kind, clue: str, pattern: str) -> Rule:
    return Rule(Rank.STOPPED, clue, pattern, before=15, kind=kind, generic=True)


def _lost(clue: str, pattern: str) -> Rule:
    return Rule(Rank.FATAL, clue, pattern, before=5, kind=Kind.INFRASTRUCTURE)


READERS: list[Reader] = [
    full_disk,
    _lost("runner", r"The runner has received a shutdown signal"),
    _lost("runner", r"The (?:self-hosted |hosted )?runner\b.{0,200} lost communication"),
    _lost("The job was not", r"The job was not (?:acquired by|started because)"),
    _lost("Failed to ", r"Failed to (?:download archive|resolve action download|initialize NVML)"),
    _lost("NVIDIA-SMI has failed", "NVIDIA-SMI"),
    _stopped(Kind.SUPERSEDED, "Canceling since", r"Canceling since a higher priority"),
    _stopped(Kind.FAIL_FAST, "was cancel", r"The (?:job|strategy \w+) was cancell?ed because"),
    _stopped(Kind.TIMEOUT, "timed out", r"The (?:action|operation)\b.{0,200} timed out"),
    _stopped(Kind.TIMEOUT, "exceeded the max", r"The job\b.{0,200} exceeded the maximum"),
    _stopped(Kind.TIMEOUT, "Timeout of ", r"Final attempt failed\. Timeout of "),
    _stopped(Kind.CANCELLED, "was cancel", r"(?:The operation|The run|A task) was cancell?ed"),
]
