"""Keeps secrets out of logs and error lines, whichever library wrote them."""

import logging
import os
import re

_SECRET_VARIABLE = re.compile(r"(GH|GITHUB|STACKVIZ)_\w*(TOKEN|SECRET|KEY|PASSWORD)")
_SECRETS = [
    # A channel's secret may be in any part of its URL, the host included.
    re.compile(r"(://)[^\s'\"<>]+"),
    re.compile(r"\b(gh[a-z]_|github_pat_|svz_|Bearer )[\w.-]+"),
    # Sign-in and unsubscribe links, as request paths.
    re.compile(r"(/-/[\w-]+[/?])\S{16,}"),
]


def redact(text: str) -> str:
    for name, value in os.environ.items():
        if len(value.strip()) >= 8 and _SECRET_VARIABLE.fullmatch(name):
            text = text.replace(value.strip(), "[hidden]")
    for pattern in _SECRETS:
        text = pattern.sub(r"\1[hidden]", text)
    return text


class RedactingFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return redact(super().format(record))
