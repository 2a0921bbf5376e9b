"""Invented logs, in the form that GitHub's runner writes them."""

EXIT = "##[error]Process completed with exit code 1."


def step(output, command="make test", ending=EXIT, **variables):
    script = command.split("\n")
    header = [f"##[group]Run {script[0]}", *(f"\x1b[36;1m{line}\x1b[0m" for line in script)]
    settings = [
        "shell: /usr/bin/bash -e {0}",
        "env:",
        *(f"  {k}: {v}" for k, v in variables.items()),
    ]
    return "\n".join([*header, *settings, "##[endgroup]", output, ending])


def action(name, output):
    return f"##[group]Run {name}\nwith:\n  path: out\n##[endgroup]\n{output}"


def job(*steps, name="test"):
    """Each line is written a second after the one before."""
    clean_up = ["Post job cleanup.", "fatal: unsafe repository", "Cleaning up orphan processes"]
    lines = "\n".join([f"Complete job name: {name}", *steps, *clean_up]).split("\n")
    return "\ufeff" + "".join(
        f"2026-01-02T03:{n // 60 % 60:02}:{n % 60:02}.1234567Z {line}\r\n"
        for n, line in enumerate(lines)
    )
