import os
from pathlib import Path

import pytest
from django.db import connections
from playwright.sync_api import sync_playwright

from stackviz.accounts import address, credentials
from stackviz.stacks import demo as demo_data
from tests.browser.chromium import MISSING, find_chromium
from tests.web.conftest import busy, repository  # noqa: F401


@pytest.fixture(scope="package")
def browser():
    program = find_chromium()
    if not program:
        pytest.skip(MISSING)
    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        # Playwright runs an event loop in this thread, and Django mistakes that for async code.
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
        yield playwright.chromium.launch(executable_path=program)
        connections.close_all()


@pytest.fixture(scope="session")
def axe():
    folder = os.environ.get("STACKVIZ_NODE_MODULES")
    if not folder:
        pytest.skip("STACKVIZ_NODE_MODULES does not name a folder with axe-core")
    return Path(folder, "axe-core", "axe.min.js").read_text()


@pytest.fixture
def demo(browser, transactional_db):
    return demo_data.load()


@pytest.fixture
def page(browser, live_server, transactional_db):
    """A signed-in tab. Whatever reaches its console as an error fails the test."""
    context = browser.new_context(
        base_url=live_server.url,
        viewport={"width": 1280, "height": 640},
        permissions=["clipboard-read", "clipboard-write"],
    )
    tab = context.new_page()
    tab.errors = []
    tab.on("console", lambda line: line.type == "error" and tab.errors.append(line.text))
    tab.on("pageerror", lambda error: tab.errors.append(str(error)))
    address.remember(live_server.url)
    tab.goto(credentials.new_link())
    yield tab
    context.close()
    assert tab.errors == []
