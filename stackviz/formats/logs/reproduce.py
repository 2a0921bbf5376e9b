"""The command that runs a failure again: the log's own, else one with the job's environment."""

import re
import shlex
from functools import cached_property

from stackviz.formats.logs.reading import Finding, Output, Rank
from stackviz.formats.logs.results import Kind

# Variables that change what a test does. The others are about the runner, or secret.
_RELEVANT = re.compile(
    r"PYTORCH_TEST_(?!RERUN)\w+|TORCH(?:DYNAMO|INDUCTOR)_(?!CACHE)\w+|ATEN_CPU_CAPABILITY"
    r"|PYTHON(?:WARNINGS|HASHSEED|DEVMODE|OPTIMIZE|_GIL)|DJANGO_SETTINGS_MODULE|TZ|LC_ALL"
    r"|RUST(?:DOC)?FLAGS|MIRIFLAGS|GO(?:FLAGS|ARCH|EXPERIMENT)|CGO_ENABLED|NODE_(?:ENV|OPTIONS)"
)
_PYTORCH_CONFIGS = {
    r"\(slow,": ["PYTORCH_TEST_WITH_SLOW", "PYTORCH_TEST_SKIP_FAST"],
    r"\(crossref,": ["PYTORCH_TEST_WITH_CROSSREF"],
    r"\(dynamo(?:_wrapped)?,": ["PYTORCH_TEST_WITH_DYNAMO"],
    r"\(inductor,": ["PYTORCH_TEST_WITH_INDUCTOR"],
    r"slow-gradcheck": ["PYTORCH_TEST_WITH_SLOW_GRADCHECK"],
}
_PYTORCH_JOB = re.compile(r"\btest \(\w+, \d+, \d+, ")  # config, shard, shards, runner
_ASSIGNMENT = re.compile(r"([A-Z_][A-Z0-9_]*)=(.*)", re.DOTALL)
# One program that checks something. A step that deploys or deletes is not one to run again.
_CHECK = re.compile(
    r"(?=.*(?:test|lint|check|build|fmt|format|mypy|tsc|clippy|pre-commit))[\w ./:=,@+-]+"
)
_HAS_EFFECTS = re.compile(r"deploy|publish|release|push|upload|delete|\b(?:rm|sudo|echo)\b")


class Commands:
    def __init__(self, output: Output, job: str, repository: str) -> None:
        self.output, self.job = output, job or output.log.job
        self.is_pytorch = repository.lower().endswith("/pytorch")

    def reproduce(self, cause: Finding) -> str | None:
        if cause.kind not in (Kind.ERROR, Kind.TIMEOUT):
            return None
        if own := self._own(cause):
            return own
        if not (command := cause.command or self._step_command()):
            return None
        if self.is_pytorch or self._offered:  # its runner works in test/, and people at the root
            command = re.sub(r"^(python -m pytest '?+)(?!test/)", r"\1test/", command)
        return _with_variables(self._environment, command)

    def _own(self, cause: Finding) -> str | None:
        """Skipped tests print a command too, so it must name the test or follow the error."""
        if cause.test:
            name = re.split(r"::|\.(?=test)", cause.test.partition(" (")[0])
            found = self._offered.get(".".join(name[-2:])) or self._offered.get(name[-1])
            return found[1] if found else None
        near = range(cause.line, cause.line + 15) if cause.rank is Rank.ERROR else range(0)
        return next((command for line, command in self._offered.values() if line in near), None)

    @cached_property
    def _offered(self) -> dict[str, tuple[int, str]]:
        """PyTorch's commands by `Class.test` and by `test`, quoted anew."""
        offered = {}
        for index, _ in self.output.find("To execute this test", "(?:E +)?To execute"):
            try:
                words = shlex.split(self.output[index + 1].removeprefix("E "))
            except ValueError:
                continue
            variables = {}
            while words and (assignment := _ASSIGNMENT.fullmatch(words[0])):
                variables[assignment[1]] = assignment[2]
                del words[0]
            if len(words) > 2 and words[0] in ("python", "python3", "pytest") and words[1] != "-c":
                found = index, _with_variables(variables, shlex.join(words))
                offered[words[-1]] = offered[words[-1].rpartition(".")[2]] = found
        return offered

    def _step_command(self) -> str | None:
        step = self.output.step
        script = [line.strip() for line in self.output.log.script(step) if line.strip()]
        if step.is_script and len(script) == 1 and _CHECK.fullmatch(script[0]):
            return None if _HAS_EFFECTS.search(script[0]) else script[0]
        return None

    @cached_property
    def _environment(self) -> dict[str, str]:
        uses_configs = self.is_pytorch or self._offered or _PYTORCH_JOB.search(self.job)
        variables = {
            name: "1"
            for config, names in _PYTORCH_CONFIGS.items()
            if uses_configs and re.search(config, self.job)
            for name in names
        }
        variables |= self.output.step.environment
        exported = self.output.find("+ export ", r"\++ export (\w+)='?(.*?)'?$")
        variables |= {match[1]: match[2] for _, match in exported}
        return {
            name: value
            for name, value in variables.items()
            if _RELEVANT.fullmatch(name) and value.isprintable() and "***" not in value
            if value and not (value == "0" and name.startswith("PYTORCH"))
        }


def _with_variables(variables: dict[str, str], command: str) -> str:
    return " ".join(
        [*(f"{name}={shlex.quote(value)}" for name, value in variables.items()), command]
    )
