import logging
import uuid

import kombu.exceptions
import pytest
import redis

from stackviz.logs import BrokerOutageFilter, RedactingFormatter, RepeatFilter, redact

SECRET = "S3cretS3cretS3cretS3cret"


@pytest.mark.parametrize(
    "text",
    [
        f"POST https://hooks.slack.com/services/T0/B0/{SECRET} failed",
        f"slack://{SECRET}/b/c",
        f"redis://:{SECRET}@127.0.0.1:6379/0",
        f"token ghp_{SECRET} and github_pat_{SECRET} and svz_{SECRET}",
        f"Authorization: Bearer {SECRET}",
        f"GET /-/login?token={SECRET}",
        f"Internal Server Error: /-/unsubscribe/7/{SECRET}",
    ],
)
def test_secrets_are_hidden(text):
    assert SECRET not in redact(text)


def test_a_configured_secret_is_hidden_whatever_it_looks_like(monkeypatch):
    monkeypatch.setenv("GH_TOKEN", "0123456789abcdef")
    assert redact("bad header 0123456789abcdef") == "bad header [hidden]"


def test_a_traceback_is_redacted_and_the_rest_kept():
    error = ValueError(f"cannot reach https://example.com/{SECRET}")
    record = logging.makeLogRecord({"msg": "acme/app #7", "exc_info": (ValueError, error, None)})
    text = RedactingFormatter().format(record)
    assert text == "acme/app #7\nValueError: cannot reach https://[hidden]"


def test_a_repeated_warning_is_logged_once_a_minute():
    repeats = RepeatFilter()

    def passes(text, second, level=logging.WARNING):
        fields = {"msg": f"{text} [{uuid.uuid4()}]", "created": second, "levelno": level}
        return repeats.filter(logging.makeLogRecord(fields))

    assert [second for second in range(130) if passes("Disk full", second)] == [0, 60, 120]
    assert passes("#1 failed", 130) and passes("#2 failed", 130)
    assert passes("Polling", 130, logging.INFO) and passes("Polling", 130, logging.INFO)


@pytest.mark.parametrize(
    ("error", "traced"),
    [
        (redis.ConnectionError("refused"), False),
        (kombu.exceptions.OperationalError("refused"), False),
        (ConnectionError("refused"), True),
    ],
)
def test_only_a_lost_broker_is_logged_without_its_traceback(error, traced):
    record = logging.makeLogRecord({"msg": "No ack", "exc_info": (type(error), error, None)})
    assert BrokerOutageFilter().filter(record)
    assert (RedactingFormatter().format(record) != "No ack") == traced
