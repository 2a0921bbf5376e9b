import subprocess
from datetime import timedelta

import pytest
from django.utils import timezone

from stackviz.sync import leases
from stackviz.sync.models import Lease

pytestmark = pytest.mark.django_db


def test_one_holder_at_a_time():
    with leases.hold("a") as first, leases.hold("a") as second, leases.hold("b") as other:
        assert (bool(first), second, bool(other)) == (True, None, True)
        assert leases.held(["a", "c"]) == {"a"}
    assert leases.held(["a", "b"]) == set()


@pytest.mark.parametrize("seconds", [60, -60], ids=["time passes", "the clock is set back"])
def test_an_expired_lease_is_taken_over_and_its_holder_stops(monkeypatch, seconds):
    later, reached = timezone.now() + timedelta(seconds=seconds), []
    with leases.hold("a") as first:
        monkeypatch.setattr(timezone, "now", lambda: later)
        with leases.hold("a") as second:
            reached.append(bool(second))
            first.renew()
            reached.append("after the loss")
    assert reached == [True]


def test_a_dead_process_holds_nothing():
    with subprocess.Popen(["true"]) as process:
        process.wait()
    with leases.hold("a"):
        Lease.objects.update(pid=process.pid)
        assert leases.held(["a"]) == set()
        Lease.objects.update(host="another")
        assert leases.held(["a"]) == {"a"}
