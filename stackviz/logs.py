"""Keeps secrets out of logs and error lines, whichever library wrote them, and floods too."""

import logging
import os
import re
import threading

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


class BrokerOutageFilter(logging.Filter):
    """Logs a lost broker without a traceback: it is no bug, and no work is lost with it."""

    # By name, so that pages and commands need not import these libraries.
    _ERRORS = {
        "redis.exceptions.ConnectionError",
        "redis.exceptions.TimeoutError",
        "kombu.exceptions.OperationalError",
    }

    def filter(self, record: logging.LogRecord) -> bool:
        error = record.exc_info[0] if record.exc_info else None
        if error and f"{error.__module__}.{error.__name__}" in self._ERRORS:
            record.exc_info = record.exc_text = None
        return True


class RepeatFilter(logging.Filter):
    """Passes a warning or an error once a minute, however often it happens."""

    _SECONDS = 60
    _VARYING = re.compile(r"\b(?:0x)?[0-9a-f-]{8,}\b")  # task ids and addresses

    def __init__(self) -> None:
        super().__init__()
        self._lock = threading.Lock()
        self._seen: set[tuple[str, str, type | None]] = set()
        self._minute = 0

    def filter(self, record: logging.LogRecord) -> bool:
        if record.levelno < logging.WARNING:
            return True
        message = self._VARYING.sub("", record.getMessage())
        key = (record.name, message, record.exc_info[0] if record.exc_info else None)
        with self._lock:
            if (minute := int(record.created // self._SECONDS)) != self._minute:
                self._minute, self._seen = minute, set()
            is_new = key not in self._seen
            self._seen.add(key)
        return is_new
