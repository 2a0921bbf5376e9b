"""The structure of a GitHub Actions log: its steps, and which of them failed."""

import re
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

ERROR = "##[error]"
_RUN = "##[group]Run "
_JOB_NAME = "Complete job name: "
_CLEAN_UP = ("Post job cleanup", "Cleaning up orphan processes")
_MAX_LINE = 1000  # also bounds the work that any pattern does on a line

_TIME = r"[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}"
# `gh run view --log` puts the job's and the step's name before the time.
_PREFIX = re.compile(rf"\n(?:{_TIME}|(?:[^\t\n]*+\t[^\t\n]*+\t){_TIME})[.0-9]*+Z ?")
_TERMINAL_CODE = re.compile(
    r"\x1b(?:\[[0-9;:?]*+[ -/]*+[@-~]|\][^\x07\x1b\n]*+(?:\x07|\x1b\\)|\(B)"
)
_SETTING = re.compile(r"shell: |with:$|env:$")
_VARIABLE = re.compile(r"  (\w+): (.*)")
_ENDS_A_SCRIPT = re.compile(r"exit code|exited with|cancell?ed|timed out|shutdown|exceeded")
_TIDIES_UP = re.compile(
    r"upload|codecov|coveralls|teardown|clean-?up|chown|cache/save|test-report|junit|docker stop",
    re.IGNORECASE,
)


@dataclass
class Step:
    start: int
    end: int = 0
    command: list[int] = field(default_factory=list)  # the script's lines, or the action's name
    is_script: bool = False
    is_clean_up: bool = False
    survived: bool = False
    environment: dict[str, str] = field(default_factory=dict)
    headers: list[range] = field(default_factory=list)  # what the runner printed, not the step
    errors: list[int] = field(default_factory=list)


class Log:
    """A log's lines without times and colours, divided into steps."""

    def __init__(self, text: str) -> None:
        text = text.replace("\ufeff", "").replace("\r\n", "\n").replace("\r", "\n")
        self._raw = text
        # `gh` spells the escape character out.
        text = _TERMINAL_CODE.sub("", text.replace("^[[", "\x1b[")).replace("\0", "\ufffd")
        self.lines = [line[:_MAX_LINE] for line in _PREFIX.sub("\n", "\n" + text).split("\n")[1:]]
        self.job_line: int | None = None
        self.steps = [Step(0)]
        self._divide()

    @property
    def job(self) -> str:
        return "" if self.job_line is None else self.lines[self.job_line].removeprefix(_JOB_NAME)

    def script(self, step: Step) -> list[str]:
        return [self.lines[index].removeprefix(_RUN) for index in step.command]

    def failed_steps(self, times: tuple[datetime, datetime] | None = None) -> list[Step]:
        """The steps that may have failed the job. A fragment that marks none is read whole."""
        marked = [step for step in self.steps if step.errors and not step.survived]
        failed = [step for step in marked if self._has_failed(step)] or marked
        if times and len(failed) > 1:
            failed = self._ending_within(failed, *times) or failed
        if not failed and self.job_line is not None and self._is_whole_and_passed():
            return []
        if not failed:
            headers = [header for step in self.steps for header in step.headers]
            return [Step(0, len(self.lines), headers=headers)]
        return [step for step in failed if not step.is_clean_up] or failed[:1]

    def _is_whole_and_passed(self) -> bool:
        ran_steps = any(step.command for step in self.steps)
        return ran_steps and self.lines[self.steps[-1].start].startswith(_CLEAN_UP[-1])

    def _has_failed(self, step: Step) -> bool:
        """A problem matcher can mark errors in a script that then passes."""
        return not step.is_script or bool(_ENDS_A_SCRIPT.search(self.lines[step.errors[-1]]))

    def _ending_within(self, steps: list[Step], start: datetime, end: datetime) -> list[Step]:
        raw = self._raw.split("\n")
        # The API gives whole seconds.
        first, last = (
            f"{moment.astimezone(UTC):%Y-%m-%dT%H:%M:%S}"
            for moment in (start, end + timedelta(seconds=1))
        )
        stamps = (re.search(_TIME, raw[step.errors[-1]][:_MAX_LINE]) for step in steps)
        return [
            step
            for step, stamp in zip(steps, stamps, strict=True)
            if stamp and first <= stamp[0] <= last
        ]

    def _divide(self) -> None:
        starts = ("##[", _JOB_NAME, *_CLEAN_UP)
        marks = [index for index, line in enumerate(self.lines) if line.startswith(starts)]
        for index, following in zip(marks, [*marks[1:], len(self.lines)], strict=False):
            line, step = self.lines[index], self.steps[-1]
            if line.startswith(ERROR):
                step.errors.append(index)
            elif line.startswith(_RUN):
                self._read_header(range(index, following))
            elif line.startswith(_CLEAN_UP):
                self.steps.append(Step(index, is_clean_up=True))
            elif line.startswith(_JOB_NAME) and self.job_line is None:
                self.job_line = index
            elif line.startswith("##[end-action") and "failure;conclusion=success" in line:
                step.survived = True
        ends = [*(step.start for step in self.steps[1:]), len(self.lines)]
        for step, end in zip(self.steps, ends, strict=True):
            step.end = end

    def _read_header(self, header: range) -> None:
        title = self.lines[header[0]].removeprefix(_RUN)
        body = [self.lines[index] for index in header[1:]]
        settings = next((at for at, line in enumerate(body) if _SETTING.match(line)), None)
        if settings is None and body and body[0] != title:
            return  # a group that the step itself printed, such as "Run tests"
        # On a runner with container hooks, the hook's header follows the step's own.
        if not re.fullmatch(r"'.*\.js'", title):
            script = list(header[1:][:settings])
            variables = body[body.index("env:") :] if "env:" in body else []
            step = Step(
                header[0],
                command=script or [header[0]],
                is_script=bool(script),
                is_clean_up=not script and bool(_TIDIES_UP.search(title)),
                environment={m[1]: m[2] for m in map(_VARIABLE.match, variables) if m},
            )
            self.steps.append(step)
        self.steps[-1].headers.append(header)
