import os
from pathlib import Path

import pytest
from django.db import connections
from playwright.sync_api import sync_playwright

from stackviz.accounts import address, credentials
from stackviz.stacks import demo as demo_data
from tests.browser.chromium import MISSING, find_chromium
from tests.fake_github.fixtures import github  # noqa: F401
from tests.web.conftest import busy, repository  # noqa: F401

DESKTOP = {"viewport": {"width": 1280, "height": 640}}
PHONE = {"viewport": {"width": 390, "height": 700}, "has_touch": True, "is_mobile": True}


@pytest.fixture(scope="package")
def playwright():
    with pytest.MonkeyPatch.context() as patch, sync_playwright() as started:
        # Playwright runs an event loop in this thread, and Django mistakes that for async code.
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
        yield started
        connections.close_all()


@pytest.fixture(scope="package")
def browser(playwright):
    program = find_chromium()
    if not program:
        pytest.skip(MISSING)
    return playwright.chromium.launch(executable_path=program)


@pytest.fixture(scope="session")
def axe():
    folder = os.environ.get("STACKVIZ_NODE_MODULES")
    if not folder:
        pytest.skip("STACKVIZ_NODE_MODULES does not name a folder with axe-core")
    return Path(folder, "axe-core", "axe.min.js").read_text()


@pytest.fixture
def demo(playwright, transactional_db):
    return demo_data.load()


@pytest.fixture
def open_tab(playwright, live_server, transactional_db):
    """Opens signed-in tabs. Whatever reaches a console as an error fails the test."""
    tabs = []

    def opened(browser, **options):
        tab = browser.new_context(base_url=live_server.url, **options).new_page()
        tab.set_default_timeout(15_000)
        tab.errors = []
        tab.on("console", lambda line: line.type == "error" and tab.errors.append(line.text))
        tab.on("pageerror", lambda error: tab.errors.append(str(error)))
        address.remember(live_server.url)
        tab.goto(credentials.new_link())
        tabs.append(tab)
        return tab

    yield opened
    for tab in tabs:
        tab.context.close()
    # A page with the status 404, and a lost server, are part of the stories.
    assert [error for tab in tabs for error in tab.errors if not _is_network(error)] == []


def _is_network(error):
    expected = (
        "ERR_INTERNET_DISCONNECTED",
        "htmx:sendError",
        "htmx:afterRequest",
        "htmx:sendAbort",
    )
    return any(each in error for each in (*expected, "status of 404"))


@pytest.fixture
def page(browser, open_tab):
    return open_tab(browser, permissions=["clipboard-read", "clipboard-write"], **DESKTOP)


@pytest.fixture
def phone(browser, open_tab):
    return open_tab(browser, permissions=["clipboard-read", "clipboard-write"], **PHONE)
