"""The files, size and patches of an invented PR, made up from its title and number."""

import random
import re

from stackviz.snapshot import FilePatch, Patch
from stackviz.sources.demo.pulls import Pull, Push, sha


def files(pull: Pull) -> list[str]:
    """The first is the one that reviews discuss, and that the author amends."""
    name = pull.module or max(re.findall(r"\w+", pull.title.lower()), key=len)
    if pull.area == "docs":
        return [f"docs/{name}.md"]
    return [f"lumen/{pull.area}/{name}.py", f"test/{pull.area}/test_{name}.py"]


def size(pull: Pull, push: Push) -> tuple[int, int]:
    """The lines added and deleted."""
    rng = random.Random(pull.number)
    more, fewer = 8 + int(rng.lognormvariate(4.2, 0.8)), int(rng.lognormvariate(2.5, 0.9))
    more += 9 * push.revision
    return (fewer, more) if re.search("] (Remove|Delete|Drop) ", pull.title) else (more, fewer)


def patch(pull: Pull, push: Push, under: Push | None) -> Patch:
    amended, *rest = files(pull)
    contents = {amended: sha(pull.number, push.revision)} | {path: sha(path) for path in rest}
    return Patch(
        head_sha=push.sha,
        base_sha=under.sha if under else push.base,
        files={path: FilePatch(lines=text[:12], blob=text[:12]) for path, text in contents.items()},
    )
