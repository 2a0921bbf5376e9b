"""Installers, Docker, Git, downloads and the shell."""

from collections.abc import Iterator

from stackviz.formats.logs.reading import Finding, Output, Rank, Reader, Rule, summary


def _error(clue: str, pattern: str, after: int = 3, reason: str | None = None) -> Rule:
    return Rule(Rank.ERROR, clue, pattern, before=4, after=after, reason=reason)


def error_chains(output: Output) -> Iterator[Finding]:
    """Cargo, uv and other Rust programs list an error's causes under it, the deepest last."""
    for match, block in output.sections("error", r"error: (?!test failed|doctest failed)", 20):
        links = [index for index in block if output[index].startswith("Caused by:")]
        if links and links[0] <= block.start + 2:
            deepest = output[links[-1]].removeprefix("Caused by:") or output[links[-1] + 1]
            yield Finding(block.start, f"{match.string} - {deepest}", Rank.ERROR, block)


READERS: list[Reader] = [
    Rule(Rank.FATAL, "ERROR", r"ERROR: (?:Could not find a version|Cannot install) ", after=8),
    _error(
        "ERROR", r"ERROR: (?:No matching distribution|Could not install|Package '|THESE PACK|HTTP)"
    ),
    Rule(Rank.WRAPPER, "ERROR", r"ERROR: Failed building wheel for "),
    _error("× ", r"× (?:No solution found|Failed to)", after=10, reason="[╰├]─▶"),  # uv
    error_chains,
    _error(
        "error",
        r"error: (?:[Ff]ailed to (?!build one|push)|could not apply |pathspec |RPC failed)",
        6,
    ),
    Rule(
        Rank.ERROR,
        "npm ",
        r"npm (?:ERR!|error) code (?!ELIFECYCLE|[0-9])",
        before=4,
        after=25,
        reason=r"npm \S+ (?!errno|syscall|path)\S",
        items=r"npm \S+ (?:Found:|peer |Missing:|Invalid:)",
    ),
    _error("error", r"error: (?:The lockfile at|lockfile had changes|the lock file \S+ needs)"),
    _error("poetry.lock", r"pyproject.toml changed significantly"),
    _error("Your requirements could not", "Your", after=12, reason="- "),  # Composer
    _error("ERR_PNPM_", r"\W*ERR_PNPM_(?!RECURSIVE)"),
    _error("error", r"error (?:Your lockfile needs|An unexpected error|Couldn't find)"),
    _error("YN0028", r".*YN0028: The lockfile"),
    _error("E: ", r"E: (?:Unable to|Failed to|Package |Could not|The repository)"),
    _error("Error", r"(?:docker: )?Error response from daemon: "),
    _error("manifest", r"(?:manifest unknown|no such manifest|manifest for \S+ not found)"),
    _error("toomanyrequests", ""),
    _error("ERROR", r".{0,40}?(?P<headline>ERROR: failed to (?:solve|build): (?!.*process \").*)"),
    Rule(Rank.WRAPPER, "failed to solve: ", r".{0,80}?failed to solve: process ", before=22),
    Rule(Rank.WRAPPER, "ERROR", r"#[0-9]+ ERROR: process ", before=10),
    summary("] RUN ", r"> \[.*\] RUN "),
    _error("curl: (", r"(?:[0-9.]+ )?curl: \([0-9]+\) "),
    _error("wget: ", r"(?:[0-9.]+ )?wget: "),
    _error("(HTTP ", r"gh: .*\(HTTP [0-9]{3}\)"),
    _error("An error occurred (", r"(?:fatal error: )?An error occurred \(\w+\) when"),
    _error("fatal: ", r"fatal: (?!not a git|No names found|no tag exactly)"),
    Rule(Rank.FATAL, "CONFLICT (", r"CONFLICT \(", before=2, after=4),
    _error(": command not found", r"(?!\+)"),
    _error(
        ": line ", r"\S+: line [0-9]+: .*(?:No such file|Permission denied|unbound var|syntax err)"
    ),
    _error("sh: ", r"\S*sh: [0-9]+: .*(?:not found|Illegal option|Syntax error|Permission denied)"),
    _error("error", r"\S+: (?:error while loading shared libraries|symbol lookup error): "),
    _error("Error", r"Error from server \(\w+\): |Error: (?:INSTALLATION|UPGRADE) FAILED: "),
    _error("npm ", r"npm (?:ERR!|error) Missing script"),
    Rule(
        Rank.FATAL, "│ ", r"│ (?:critical|high|moderate) +│", after=14, reason="│ Package"
    ),  # pnpm
    Rule(Rank.FATAL, "Severity: ", r"Severity: (?:critical|high|moderate)$", 1, 5, reason=r"\S"),
    Rule(Rank.FATAL, "Vulnerability #", r"Vulnerability #[0-9]+: ", after=8),  # govulncheck
    summary(" vulnerabilit", r"[1-9][0-9]* (?:\w+ severity )?vulnerabilit", after=1),
    summary("ERR_PNPM_", r"\W*ERR_PNPM_RECURSIVE"),
]
