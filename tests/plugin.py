"""Rules for the whole suite: no network, and no skips where everything should be installed."""

import os
import socket
import sys
from urllib.parse import urlsplit

import pytest

from tests.processes import Installation


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail a test that would be skipped")


def pytest_configure(config):
    database = urlsplit(os.environ.get("DATABASE_URL", "")).hostname
    allowed = {None, "", "localhost", "127.0.0.1", "::1", database}

    def refuse_other_hosts(event, args):
        if event == "socket.getaddrinfo" and args[0] not in allowed:
            raise socket.gaierror(f"Tests may not reach {args[0]}")

    sys.addaudithook(refuse_other_hosts)
    if config.getoption("--no-skips"):
        config.pluginmanager.register(_NoSkips())


def pytest_runtest_setup(item):
    if item.get_closest_marker("postgresql") and not os.environ.get("DATABASE_URL"):
        pytest.skip("DATABASE_URL does not name a PostgreSQL server")


class _NoSkips:
    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(self):
        return self._fail_if_skipped((yield))

    @pytest.hookimpl(wrapper=True)
    def pytest_make_collect_report(self):
        return self._fail_if_skipped((yield))

    @staticmethod
    def _fail_if_skipped(report):
        if report.skipped and not hasattr(report, "wasxfail"):
            report.outcome = "failed"
            report.longrepr = f"--no-skips: {report.longrepr[2]}"
        return report


@pytest.fixture
def installation(tmp_path):
    with Installation(tmp_path) as made:
        yield made
    for process in made.processes:
        print(process.output, end="")  # pytest shows it when the test fails
