from contextlib import ExitStack

import pytest
import time_machine

from stackviz.accounts.models import Person
from stackviz.notify import channels, delivery
from stackviz.notify.models import Channel
from tests.factories import at
from tests.notify.receivers import MailServer, Receiver
from tests.notify.story import Story, failing

RUDE = "<!channel> @everyone <@U1> <@&2> <b>[x](http://a)\r\nBcc: x \x1b[31m"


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
def start_mail_server(settings):
    with ExitStack() as running:

        def start(**options):
            server = running.enter_context(MailServer(**options))
            settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
            settings.EMAIL_CONFIGURED = True
            settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", server.port
            return server

        yield start


@pytest.fixture
def mail_server(start_mail_server):
    return start_mail_server()


@pytest.fixture
def deliver(story):
    """Break a stack, try once to tell a new channel, and return that channel."""

    def deliver(target, kind=None, title=RUDE):
        channel, _ = channels.add(Person.local(), target)
        Channel.objects.filter(pk=channel.pk).update(kind=kind or channel.kind)
        channels.subscribe(channel)
        story.open(1, title=title, checks=failing(f"AssertionError: {title}"), quiet=False)
        story.notices()
        delivery.drain(channel.pk)
        channel.refresh_from_db()
        return channel

    return deliver
