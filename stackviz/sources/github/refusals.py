"""Why GitHub refused a part, and how to tell the user."""

import re
from collections import defaultdict

from stackviz.sources.github import reads
from stackviz.sources.github.answer import Json, dig
from stackviz.sources.github.limits import Cause, Limits, Refusal
from stackviz.sources.github.reads import Read

_SCOPE = re.compile(r"following scopes: \['([\w:]{1,40})'")


def cause_of(error: Json) -> Cause:
    if error.get("type") == "INSUFFICIENT_SCOPES":
        return "scope"
    if error.get("type") == "FORBIDDEN":
        return "forbidden"
    # An error that has no type comes from checking the query against the server's schema.
    return "unsupported" if dig(error, "extensions", "code") and "type" not in error else "failing"


def scope_in(error: Json) -> str:
    return found[1] if (found := _SCOPE.search(str(error.get("message")))) else ""


def describe(limits: Limits, *, curable_only: bool = False) -> str:
    """One line on what is missing and how to get it. Empty if nothing is."""
    missing = defaultdict(list)
    for name, refusal in sorted(limits.refusals.items()):
        if (part := reads.named(name)) and not (curable_only and refusal.cause == "unsupported"):
            missing[advice(part, refusal)].append(part.gives)
    items = [f"{', '.join(dict.fromkeys(gives))} ({cure})" for cure, gives in missing.items()]
    return f"Not read from GitHub: {'; '.join(items)}." if items else ""


def advice(part: Read, refusal: Refusal) -> str:
    match refusal.cause:
        case "scope":
            scope = f"the `{refusal.scope}` scope" if refusal.scope else "more scopes"
            return f"give the token {scope}"
        case "forbidden":
            right = f"that may read {part.needs}" if part.needs else "with more permissions"
            return f"use a classic token with the `repo` scope, or an App {right}"
        case "unsupported":
            return "this GitHub server needs an upgrade for that"
        case "timeout":
            return "GitHub times out, and is asked again later"
        case "failing":
            return "GitHub answers with an error, and is asked again later"
