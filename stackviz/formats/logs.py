"""The one line of a job's log or annotations that says most about why it failed."""

import re

_MAX_LINE = 500  # also bounds the work that any pattern does on a line
_NOISE = re.compile(
    r"^\ufeff?[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9:.]{8,20}Z ?|\x1b\[[0-9;?]{0,40}[A-Za-z]|\r",
    re.MULTILINE,
)
_NODE_ID = r"[\w./\\-]++::[\w:.]++(?:\[.*?\](?= |$))?"

# Most telling first. Later errors of these kinds are often the first one's consequences.
_FIRST_OF = [
    r"(?:FAILED|ERROR) .* - .*(No space left on device.*)",
    rf"FAILED CONSISTENTLY: ({_NODE_ID})",
    rf"(?:FAILED|ERROR) (?:\[[0-9.]+s\] )?({_NODE_ID})",  # pytest's summary
    rf"({_NODE_ID}) (?:FAILED|ERROR)\b",  # pytest -v, cut short before its summary
    rf"\[gw[0-9]+\] .*?(?:FAILED|ERROR) ({_NODE_ID})",
    r"((?:FAIL|ERROR)(?: \[[0-9.]+s\])?: \w+ \([\w.]+\))",  # unittest
    r"● (?!Console|Test suite failed|Validation|Deprecation)(.+)",  # Jest
    r"FAIL +(\S+ > .+)",  # Vitest
    r"(--- FAIL: \S+)",  # Go
    r"(test \S+ \.\.\. FAILED)",  # Rust
    r"(\[  FAILED  \] [\w/]+\.[\w/]+)",  # GoogleTest
    r"(.*(?:No space left on device|runner has received a shutdown|lost communication with).*)",
    r"(\S+?(?::[0-9]+|\([0-9,]+\))+ ?(?::| -) (?:fatal )?error\b.*)",  # compilers, mypy, tsc
    r"(error\[E[0-9]+\]: .*)",
    r"(.*(?:undefined reference to|undefined symbol:|error LNK[0-9]+).*)",
    r"(CMake Error.*)",
    r"(>>> Lint for .*)",  # lintrunner
    r"(\S+:[0-9]+:[0-9]+: [A-Z]+[0-9]+\b.*)",  # flake8, ruff, pylint
    r"([A-Z]+[0-9]{3,4} .*\n--> \S+)",  # ruff's long form
    r"(\S+\n(?=[0-9]+:[0-9]+ +error ).*)",  # ESLint names the file on the line above
    r"([0-9]+:[0-9]+ +error .*)",
    r"((?i:would reformat):? .*)",
    r"E +((?:\w+\.)*\w*(?:Error|Exception): .*)",  # pytest could not collect a file
    r"(FAIL +\S+\.[jt]sx?)\b",  # Jest could not load a file
]
# Here the last one ended the job; earlier ones may have been caught or retried.
_LAST_OF = [
    r"((?:\w+\.)*\w*(?:Error|Exception)(?: \[\w+\])?: .+)",
    r"(\w.*?)\.{4,}Failed$",  # pre-commit
    r"((?i:error|fatal|npm err(?:or|!))[: ] ?\S.*)",
    r"##\[error\](.+)",
]
_TELLING = [
    (re.compile(rf"^(?:##\[error\])?{pattern}", re.MULTILINE), order)
    for patterns, order in ((_FIRST_OF, 1), (_LAST_OF, -1))
    for pattern in patterns
]
_EXIT = "##[error]Process completed with exit code"
_GENERIC = re.compile(
    r"""\W*+(?:error\]|error:)?\W*+(?:
        (?:the\ )?(?:process|command|script|job|step|child_process|final\ attempt)\b.{0,200}?
            (?:exit|error)\ (?:code|status):?\ -?\w+
      | .{0,40}?\bexit(?:ed)?(?:\ with)?(?:\ error)?\ (?:code|status):?\ -?[0-9]+
      | (?:the\ )?(?:operation|job|run|workflow)\ was\ cancell?ed.*
      | the\ (?:action|job|operation)\b.{0,200}?(?:timed\ out|exceeded\ the\ maximum).*
      | canceling\ since\ a\ higher\ priority.*
      | the\ strategy\ configuration\ was\ cancell?ed.*
      | (?:g?make|ninja)(?:\[[0-9]+\])?:\ (?:\*\*\*.*error\ [0-9]+|build\ stopped.*)
      | traceback\ \(most\ recent\ call\ last\)
      | (?:[0-9]+\ |some\ )?(?:build\ |tests?\ |checks?\ |job\ |command\ )?
            (?:errors?|fail(?:ed|ures?)?)(?:\ \((?:errors|failures)=.*)?
      | keyboardinterrupt | (?:assertion|runtime|timeout)error | exception | systemexit:?\ ?[0-9]*
      | killed | terminated | aborted(?:\ \(core\ dumped)? | timed?\ ?out | cancell?ed
      | segmentation\ fault(?:\ \(core\ dumped)? | sig[a-z]{3,4} | unknown(?:\ error)?
      |
    )\W*+""",
    re.VERBOSE | re.IGNORECASE,
)


def is_generic(line: str | None) -> bool:
    """Whether unrelated failures print this line too, so that sharing it proves nothing."""
    return bool(_GENERIC.fullmatch((line or "").strip()[:_MAX_LINE]))


def excerpt_from_log(text: str) -> str | None:
    """The most telling line; a generic one only when there is no other."""
    log = _output(text)
    if (end := log.rfind(_EXIT)) < 0:
        return _telling(log) or _last_error(log)
    return _telling(log[:end]) or _last_error(log[end:].partition("\n")[0])  # clean-up follows


def excerpt_from_annotations(messages: list[str]) -> str | None:
    """The most telling line of a check run's failure annotations, unless all are generic."""
    output = _output("\n".join(messages))
    lines = (line for line in output.split("\n") if not is_generic(line))
    return _telling(output) or next(lines, None)


def _output(log: str) -> str:
    """What the steps printed, without times, colours, indentation and the scripts' own text."""
    lines, in_script = [], False
    for line in _NOISE.sub("", log).replace("\0", "\ufffd").split("\n"):
        if line.startswith("##["):
            in_script = line.startswith("##[group]Run ")
        if not in_script:
            lines.append(line.strip()[:_MAX_LINE])
    return "\n".join(lines)


def _telling(output: str) -> str | None:
    for pattern, order in _TELLING:
        for line in pattern.findall(output)[::order]:
            if not is_generic(line):
                return " ".join(line.removeprefix("##[error]").split())
    return None


def _last_error(output: str) -> str | None:
    _, marker, rest = output.rpartition("##[error]")
    return (marker and rest.partition("\n")[0]) or None
