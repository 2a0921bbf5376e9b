"""From all that the readers found in a step to the few findings that explain its failure."""

from dataclasses import dataclass, replace

from stackviz.formats.logs import fallback
from stackviz.formats.logs.boilerplate import is_boilerplate, is_common, is_wrapper
from stackviz.formats.logs.readers import READERS, diffs, pytorch, runner
from stackviz.formats.logs.reading import Finding, Output, Rank
from stackviz.formats.logs.results import Kind
from stackviz.formats.logs.steps import ERROR

_SURVIVED_AFTER = 150  # a step that printed so many more lines did not end with that error
_STOPS = [Kind.SUPERSEDED, Kind.FAIL_FAST, Kind.TIMEOUT, Kind.CANCELLED]  # the most telling first


@dataclass
class Reading:
    output: Output
    findings: list[Finding]
    causes: list[Finding]

    @property
    def rank(self) -> Rank:
        return self.causes[0].rank if self.causes else Rank.SUMMARY


def read(output: Output) -> Reading:
    findings = [finding for reader in READERS for finding in reader(output)]
    _weigh(findings, output)
    causes = _causes(findings, output)
    for cause in causes:
        _classify(cause, output)
    return Reading(output, findings, causes)


def _weigh(findings: list[Finding], output: Output) -> None:
    """Lower the rank of errors that were survived, or that only pass another one on."""
    retried = [*pytorch.retried_with_success(output), *runner.earlier_attempts(output)]
    survived = {index for lines in retried for index in lines}
    printed = {index for lines in pytorch.printed_files(output) for index in lines}
    last = fallback.last_lines(output)
    horizon = last[_SURVIVED_AFTER] if output.step.errors and len(last) > _SURVIVED_AFTER else 0
    for finding in findings:
        if finding.rank is Rank.SUMMARY:
            continue
        stale = max(finding.line, finding.block.stop - 1) < horizon and finding.line not in printed
        if finding.line in survived:
            finding.rank = Rank.SUMMARY if finding.kind is Kind.TIMEOUT else Rank.HINT
        elif stale and finding.rank in (Rank.ERROR, Rank.WRAPPER):
            finding.rank = Rank.HINT
        elif stale and finding.rank is Rank.FATAL:
            finding.rank, finding.kind, finding.generic = Rank.ERROR, Kind.ERROR, True
        elif finding.rank is Rank.ERROR and is_boilerplate(finding.headline):
            says_nothing = finding.headline.startswith("Error")
            finding.rank = Rank.HINT if says_nothing else Rank.WRAPPER
        elif _passes_on(finding):
            finding.rank = Rank.WRAPPER


def _passes_on(finding: Finding) -> bool:
    """Build tools and launchers word another program's failure as an error of their own."""
    is_error = Rank.ERROR <= finding.rank <= Rank.DIAGNOSTIC and not finding.generic
    return is_error and is_wrapper(finding.headline)


def _causes(findings: list[Finding], output: Output) -> list[Finding]:
    causes = _strongest(findings)
    if not causes or causes[0].rank <= Rank.WRAPPER:
        return _guess(causes, findings, output)
    if causes[0].rank is Rank.DECISIVE:
        return causes
    if causes[0].rank >= Rank.DIAGNOSTIC:
        causes += _unexplained(findings, causes[0].rank, output)
    if stops := [finding for finding in findings if finding.rank is Rank.STOPPED]:
        stop = min(stops, key=lambda finding: _STOPS.index(finding.kind))
        if causes[0].rank <= Rank.ERROR:  # the step was still running, so it survived the error
            return [stop]
        if causes[0].kind is Kind.ERROR:
            causes.append(stop)
    return causes


def _unexplained(findings: list[Finding], rank: Rank, output: Output) -> list[Finding]:
    """A failed test that is excused must not hide a crash after it, or in another test file."""
    strong = [finding for finding in findings if finding.rank is rank]
    explained = {finding.line for finding in strong}
    end = max(max(each.line, each.block.stop - 1, *each.related) for each in strong)
    rest = _strongest([each for each in findings if each.rank is Rank.FATAL and each.line > end])
    for lines in pytorch.printed_files(output):
        if explained.isdisjoint(lines) and not any(each.line in lines for each in rest):
            inside = _strongest([finding for finding in findings if finding.line in lines])
            rest += inside[:1] or [Finding(lines[0], output[lines[0]], Rank.WRAPPER, lines)]
    return rest


def _strongest(findings: list[Finding]) -> list[Finding]:
    rank = max((finding.rank for finding in findings), default=Rank.SUMMARY)
    best = sorted((each for each in findings if each.rank is rank), key=lambda each: each.line)
    match rank:
        case Rank.SUMMARY:
            return []
        case Rank.TEST:
            return _by_test(best)
        case Rank.DIAGNOSTIC:
            return _by_file(best)
        case Rank.FATAL | Rank.DECISIVE:
            return [_first_of(best)]
    last = best.pop()
    # Of one program's adjoining complaints, the first is the cause of the others.
    while best and best[-1].line == last.line - 1 and best[-1].headline[:3] == last.headline[:3]:
        last = best.pop()
    return [last]


def _first_of(findings: list[Finding]) -> Finding:
    """The first error stands for the rest, but two jobs are alike only in all of them."""
    first = min(findings, key=lambda each: (each.kind is not Kind.INFRASTRUCTURE, each.generic))
    if first.kind is not Kind.ERROR or first.generic:
        return first
    messages = {each.message or each.headline: each.line for each in findings if not each.generic}
    related = [*first.related, *sorted(messages.values())]
    return replace(first, message="; ".join(sorted(messages)), related=related)


def _by_test(findings: list[Finding]) -> list[Finding]:
    tests: dict[str, Finding] = {}
    for finding in findings:
        # PyTorch names one test both from the repository's root and from its test/ folder.
        name = finding.scope + (finding.test or finding.headline).removeprefix("test/")
        if (known := tests.setdefault(name, finding)) is finding:
            continue
        if not known.message and len(known.block) <= 1 and len(finding.block) > 1:
            tests[name], known, finding = finding, finding, known  # this mention has the report
        known.related.append(finding.line)
        if finding.test and known.test and finding.test == f"test/{known.test}":
            known.headline = known.headline.replace(known.test, finding.test)
            known.test, known.command = finding.test, finding.command
    return list(tests.values())


def _by_file(findings: list[Finding]) -> list[Finding]:
    """A file's later errors often follow from its first, but two files are alike only in all."""
    files: dict[str | None, list[Finding]] = {}
    for finding in findings:
        files.setdefault(finding.file, []).append(finding)
    causes = []
    for first, *rest in files.values():
        messages = {each.message or "": each.line for each in [*rest[::-1], first]}
        related = [*first.related, *sorted(messages.values())]
        causes.append(replace(first, message="; ".join(sorted(messages)), related=related))
    return causes


def _guess(weak: list[Finding], findings: list[Finding], output: Output) -> list[Finding]:
    """A complaint says more than a wrapper, and that more than any other line."""
    wrappers = {
        i for each in findings if each.rank is Rank.WRAPPER for i in (each.line, *each.related)
    }
    guess = fallback.guess(output, wrappers | diffs.quoted_lines(output))
    if not guess or not weak:
        return [guess] if guess else weak
    if is_boilerplate(guess.headline) or guess.line == weak[0].line:
        return weak
    is_near = abs(guess.line - weak[0].line) <= 15 or guess.line >= weak[0].block.stop > 0
    if fallback.is_announced(output, guess.line) or (
        is_near and fallback.is_alarming(guess.headline)
    ):
        return [guess]
    return weak if weak[0].rank is Rank.WRAPPER or not output.step.errors else [guess]


def _classify(cause: Finding, output: Output) -> None:
    outage = runner.FULL_DISK if cause.rank >= Rank.DIAGNOSTIC else runner.INFRASTRUCTURE
    is_sure = cause.rank >= Rank.ERROR and not cause.generic
    if outage.search(cause.headline) and (is_sure or _is_last_word(cause, output)):
        cause.kind, cause.generic = Kind.INFRASTRUCTURE, False
    elif cause.rank <= Rank.WRAPPER:
        cause.generic = True
        cause.kind = Kind.COLLECTOR if runner.is_collector(output) else Kind.ERROR
    elif cause.kind is Kind.ERROR and not cause.test and is_common(cause.headline):
        cause.generic = True


def _is_last_word(cause: Finding, output: Output) -> bool:
    if output.lines[cause.line].startswith(ERROR) or len(output) == 1:
        return True
    said = (index for index in fallback.last_lines(output) if not is_boilerplate(output[index]))
    return bool(output.step.errors) and next(said, None) == cause.line
