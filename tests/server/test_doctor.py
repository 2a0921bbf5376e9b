import pytest
from aiosmtpd.controller import Controller
from aiosmtpd.handlers import Sink
from django.core.management import CommandError, call_command

from stackviz.sync.requests import follow
from stackviz.web.status import heartbeat
from tests.fake_github.fixtures import github  # noqa: F401
from tests.processes import free_port
from tests.settings import NOWHERE_PORT

pytestmark = pytest.mark.django_db


def findings(capsys):
    lines = [line.split(None, 2) for line in capsys.readouterr().out.splitlines()]
    return {subject: (level, text) for level, subject, text in lines}


def use_mail(settings, port):
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_CONFIGURED, settings.EMAIL_HOST, settings.EMAIL_PORT = True, "127.0.0.1", port


def test_a_sound_server_passes(github, settings, capsys):  # noqa: F811
    follow(github.repo("acme/app").name)
    heartbeat.record()
    smtp = Controller(Sink(), "127.0.0.1", free_port(), ready_timeout=60)
    smtp.start()
    use_mail(settings, smtp.port)
    try:
        call_command("doctor")
    finally:
        smtp.stop()

    found = findings(capsys)
    level, text = found.pop("token")
    assert level == "note" and "as ann; 4,999 points" in text and "`read:org`" in text
    assert {subject: level for subject, (level, _) in found.items()} == dict.fromkeys(
        ["database", "broker", "repository", "worker", "mail"], "ok"
    )


def test_every_fault_is_named_with_its_cure(github, settings, capsys):  # noqa: F811
    follow("acme/hidden")
    use_mail(settings, NOWHERE_PORT)
    settings.BROKER_URL = f"redis://:hunter2@127.0.0.1:{NOWHERE_PORT}/0"

    with pytest.raises(CommandError, match=r"Failed: broker, repository, worker, mail\."):
        call_command("doctor")

    found = findings(capsys)
    assert "CELERY_BROKER_URL" in found["broker"][1] and "hunter2" not in found["broker"][1]
    assert "acme/hidden" in found["repository"][1]
    assert "stackviz worker" in found["worker"][1]
    assert "STACKVIZ_EMAIL_URL" in found["mail"][1]


def test_the_other_checks_go_on_without_a_database(installation):
    url = f"postgres://me@127.0.0.1:{NOWHERE_PORT}/stackviz"
    done = installation.run("doctor", check=False, DATABASE_URL=url)
    levels = [line.split()[:2] for line in done.stdout.splitlines()]
    assert levels == [["FAIL", "database"], ["ok", "broker"], ["FAIL", "token"]]
    assert done.returncode == 1 and len(done.stderr.splitlines()) == 1
