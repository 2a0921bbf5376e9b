"""The trunk's jobs that a request to revert names."""

import re

_JOB_LINK = re.compile(r"/actions/runs/[0-9]{1,18}/jobs?/([0-9]{1,18})\b")
_REGRESSION = "attributed to have caused regression in"
_BULLET = re.compile(r"^- ([\w.-]{1,100}): ", re.MULTILINE)


def linked_jobs(text: str) -> list[int]:
    return list(dict.fromkeys(map(int, _JOB_LINK.findall(text))))


def named_workflows(text: str) -> list[str]:
    """From autorevert's bullets, whose links are optional."""
    return list(dict.fromkeys(_BULLET.findall(text.partition(_REGRESSION)[2])))
