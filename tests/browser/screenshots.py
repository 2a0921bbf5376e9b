"""Draws the manual's pictures from a throw-away server that holds the demo."""

import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

import tests.settings  # noqa: F401  (cuts this process and its children off from real data)
from stackviz.sources.demo import NAME
from tests.browser.chromium import MISSING, find_chromium
from tests.processes import Installation

IMAGES = Path(__file__).parents[2] / "docs" / "images"


def main():
    program = find_chromium()
    if not program:
        raise SystemExit(f"{MISSING}.")
    with (
        tempfile.TemporaryDirectory() as folder,
        Installation(folder) as installation,
        sync_playwright() as playwright,
    ):
        server = installation.serve("--demo")
        page = playwright.chromium.launch(executable_path=program).new_page(
            base_url=f"{server.url.rstrip('/')}/{NAME}/", viewport={"width": 1440, "height": 968}
        )
        page.goto(server.sign_in_link)

        page.goto("./")
        page.locator(".row", has_text="#47162").click()
        page.wait_for_selector("#story-47162")
        page.mouse.move(0, 0)
        page.screenshot(path=IMAGES / "board.png")

        page.goto("map")
        page.screenshot(path=IMAGES / "map.png")

        page.emulate_media(color_scheme="dark")
        page.set_viewport_size({"width": 1440, "height": 720})
        page.goto("pull/47251")
        page.screenshot(path=IMAGES / "revert.png")


if __name__ == "__main__":
    main()
