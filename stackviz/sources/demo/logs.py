"""Invented job logs, in the layouts of the tools that would print them."""

from functools import cache

from stackviz.formats.logs import Explanation, explain
from stackviz.sources.demo import NAME

_WIDTH = 60


def pytest_log(test_id: str, error: str, *code: str) -> str:
    """`code` is the end of the test, down to the line that raised `error`."""
    path, suite, name = test_id.split("::")
    exception, message = error.split(":")[0], error.splitlines()
    lines = [
        " FAILURES ".center(_WIDTH, "="),
        f" {suite}.{name} ".center(_WIDTH, "_"),
        "",
        f"    def {name}(self):",
        *(f"        {line}" for line in code[:-1]),
        f">       {code[-1]}",
        *(f"E       {line}" for line in message),
        "",
        f"{path}:{7 * len(name)}: {exception}",
        " short test summary info ".center(_WIDTH, "="),
        f"FAILED {test_id} - {message[0]}",
        f" 1 failed, {40 * len(path)} passed in 412.07s ".center(_WIDTH, "="),
    ]
    return "\n".join(lines)


def traceback(error: str, path: str, function: str, code: str) -> str:
    where = f'  File "{path}", line {3 * len(path)}, in {function}'
    return "\n".join(["Traceback (most recent call last):", where, f"    {code}", error])


@cache
def read(output: str, job: str) -> Explanation:
    """What the real readers make of a job that printed this, and failed."""
    log = [
        "##[group]Run .ci/run.sh",
        ".ci/run.sh",
        "##[endgroup]",
        output,
        "##[error]Process completed with exit code 1.",
    ]
    return explain("\n".join(log), job=job, repository=NAME)
