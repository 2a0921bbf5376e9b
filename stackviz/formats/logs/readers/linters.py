"""Linters, formatters, type checkers and documentation builders with a format of their own."""

from collections.abc import Iterator

from stackviz.formats.logs.reading import Finding, Output, Rank, Reader, Rule, command, summary


def lintrunner(output: Output) -> Iterator[Finding]:
    title = r">>> (?:Lint for (\S+?):?|General linter failure:)$"
    for match, block in output.sections(">>> ", title, 200, r"##\[|Successfully applied"):
        codes = [i for i in block if output[i].startswith(("Error (", "Warning (", "Advice ("))]
        said = [f"{output[index]} {output[index + 1]}" for index in codes]
        yield Finding(
            block.start,
            " ".join([match.string, *said[:1]]),
            Rank.DIAGNOSTIC,
            block,
            generic=not match[1],
            file=match[1] or "lintrunner",
            message="; ".join(sorted(set(said))),
            command=command("lintrunner {file}", file=match[1]) if match[1] else None,
            related=codes[:3],
        )


def pre_commit(output: Output) -> Iterator[Finding]:
    until = r".*\.\.\.(?:\(.*\))?(?:Passed|Skipped)$"
    for match, block in output.sections("...Failed", r"(.*?[^.])\.++Failed$", 30, until):
        hook = output.first(r"- hook id: (\S+)", block[:3])
        rerun = command("pre-commit run {id} --all-files", id=hook[1][1]) if hook else None
        yield Finding(block.start, match.string, Rank.WRAPPER, block, command=rerun)


def documentation(output: Output) -> Iterator[Finding]:
    """Warnings of Sphinx and MkDocs, which are errors if the build says so at its end."""
    strict = r"build finished with problems|Aborted with [0-9]+ warnings in strict"
    rank = Rank.DIAGNOSTIC if output.find(" with ", strict) else Rank.HINT
    sphinx = (
        r"(?P<file>\S*docstring of [^\s:]+|\S+\.(?:rst|md|py|ipynb))[:0-9]*: (?:WARNING|CRITICAL): "
    )
    for pattern in (sphinx, r"WARNING +- +(?:Doc file '(?P<file>[^']+)')?"):
        for index, match in output.find("WARNING", pattern):
            block, message = output.block(index, index + 2), match.string[match.end() :]
            yield Finding(
                index, match.string, rank, block, file=match["file"] or "docs", message=message
            )


def phpstan(output: Output) -> Iterator[Finding]:
    """A table for each file, with the file's name in its heading."""
    for heading, block in output.sections(".php", r"Line +(\S+\.php)", 200, r"\[ERROR\]"):
        for index in block:
            if row := output.first(r":?([0-9]+) {2,}(\S.*)", [index]):
                file, (line, message) = heading[1], row[1].groups()
                yield Finding(
                    index,
                    f"{file}:{line} {message}",
                    Rank.DIAGNOSTIC,
                    output.block(index, index + 3),
                    file=file,
                    message=message,
                    related=[block.start],
                )


def _problem(clue: str, pattern: str, after: int = 0, command: str | None = None) -> Rule:
    return Rule(Rank.DIAGNOSTIC, clue, pattern, after=after, until="$", command=command)


_PLACE = r"(?P<file>[^\s:]++):[0-9]++(?::[0-9]++)?:? "

READERS: list[Reader] = [
    lintrunner,
    pre_commit,
    documentation,
    phpstan,
    _problem(".py", rf"{_PLACE}(?P<message>[A-Z]{{1,5}}[0-9]{{3,4}}\b.*)", 4),  # flake8, Pylint
    _problem(".rb:", rf"{_PLACE}(?P<message>[CWEF]: .*)", 2),  # RuboCop
    _problem(".md:", rf"{_PLACE}(?:error )?(?P<message>MD[0-9]{{3}}.*)"),
    _problem("[error]", rf"{_PLACE}(?P<message>\[error\] .*)"),  # yamllint
    _problem(".yml:", rf"{_PLACE}(?P<message>.* \[[a-z-]+\])$", 3),  # actionlint
    _problem(" ==> ", rf"{_PLACE}(?P<message>\S+ ==> .*)"),  # codespell
    _problem("ould reformat", r"[Ww]ould reformat:? (?P<file>.+)"),  # Black, Ruff
    _problem("ERROR", r"ERROR: (?P<file>\S+) (?P<message>Imports are incorrectly sorted.*)"),
    _problem("ERROR", rf"{_PLACE}(?P<message>ERROR: .*)", 3),  # Sphinx
    Rule(
        Rank.DIAGNOSTIC,
        " line ",
        r"In (?P<file>\S+) line [0-9]+:$",
        after=4,
        reason=r".*SC[0-9]{4}",
    ),
    Rule(Rank.FATAL, "Warning, treated as error", "Warning", after=4, reason=r"\S"),
    Rule(
        Rank.FATAL, "Error", r"│ Error: ", after=14, until="╵", reason=r"│ +(?:with|on) "
    ),  # Terraform
    Rule(Rank.FATAL, "ERROR", r"ERROR: Coverage for \w+ .* does not meet", before=4),
    Rule(Rank.FATAL, "Coverage failure: ", "Coverage", before=4),
    summary("Found ", r"(?:\[ERROR\] )?Found [0-9]+ errors?"),
    summary("error", r"[1-9][0-9]* errors?(?:, [0-9]+ warning| generated|$)"),
    summary("would be reformatted", r"[0-9]+ files? would"),
    summary(" with ", r"build finished with problems|Aborted with [0-9]+ warnings"),
]
