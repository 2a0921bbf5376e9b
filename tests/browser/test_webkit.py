"""One journey in Safari's engine, in which a click gives a link no focus."""

import shutil
import subprocess
from pathlib import Path

import pytest
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

from stackviz.accounts import address, credentials
from tests.factories import checks, pull
from tests.web.board.pages import BROKEN, ROOT, save, stack_id

LOADED = "return document.readyState === 'complete'"  # its driver does not always wait for that


@pytest.fixture
def webkit(monkeypatch):
    driver, screen = shutil.which("WebKitWebDriver"), shutil.which("Xvfb")
    program = next(Path("/usr/lib").glob("*/webkit2gtk-*/MiniBrowser"), None)
    if not (driver and screen and program):
        pytest.skip("Debian's webkit2gtk-driver and xvfb are not installed")
    command = [screen, "-displayfd", "1", "-screen", "0", "1400x900x24", "-nolisten", "tcp"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as display:
        try:
            monkeypatch.setenv("DISPLAY", f":{display.stdout.readline().strip()}")
            options = webdriver.WebKitGTKOptions()
            options.binary_location = str(program)
            options.add_argument("--automation")
            options.add_argument("--geometry=1400x900")
            with webdriver.WebKitGTK(options, webdriver.WebKitGTKService(driver)) as browser:
                yield browser
        finally:
            display.terminate()


def test_an_engineer_opens_a_stack_and_sees_it_fail(webkit, live_server, busy):
    def find(selector):
        return WebDriverWait(webkit, 20).until(
            lambda _: webkit.find_element(By.CSS_SELECTOR, selector)
        )

    address.remember(live_server.url)
    webkit.get(credentials.new_link())
    webkit.get(live_server.url + ROOT)
    find("#q")
    WebDriverWait(webkit, 20).until(lambda _: webkit.execute_script(LOADED))
    webkit.execute_script("window.marked = true")

    find(f"#row-{stack_id(1)}").click()
    find("#pull-1").click()
    assert "It can land now" in find("#story-1").text
    assert find("[data-land]").is_displayed()
    find("#watch").click()
    assert find("#watch[value=unwatch]").text == "Unwatch"

    save(busy, [pull(1, [1, 2, 3], checks=checks(BROKEN))])

    assert "test_stride" in find("#story-1 .cause").text
    assert not webkit.find_elements(By.CSS_SELECTOR, "[data-land]")
    webkit.back()
    assert find("#pane:not(.chosen)").is_displayed()
    assert webkit.execute_script("return window.marked")
