"""The version of the rules: a digest of their source, so that nobody has to remember to bump it."""

import hashlib
from pathlib import Path

PACKAGE = Path(__file__).resolve().parent.parent
# Everything between a stored snapshot and a stored answer.
SOURCES = ["snapshot.py", "formats/**/*.py", "rules/**/*.py", "stacks/**/*.py"]


def source_files(package: Path) -> list[Path]:
    return sorted(file for pattern in SOURCES for file in package.glob(pattern) if file.is_file())


def digest(package: Path) -> str:
    source = b"\0".join(file.read_bytes() for file in source_files(package))
    return hashlib.sha256(source).hexdigest()[:16]


# Read at start-up, since an upgrade may replace the files under a running process.
_CURRENT = digest(PACKAGE)


def current() -> str:
    return _CURRENT
