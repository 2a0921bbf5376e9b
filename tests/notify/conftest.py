import pytest
import time_machine

from tests.factories import at
from tests.notify.receivers import MailServer, Receiver
from tests.notify.story import Story


@pytest.fixture
def clock():
    with time_machine.travel(at(10), tick=False) as traveller:
        yield traveller


@pytest.fixture
def story(db, clock):
    return Story(clock)


@pytest.fixture
def receiver():
    with Receiver() as server:
        yield server


@pytest.fixture
def mail_server(settings):
    with MailServer() as server:
        settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
        settings.EMAIL_CONFIGURED = True
        settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", server.port
        yield server
