"""`python -m tests.benchmarks.clicks`: from a click to the paint, in round trips of 100 ms."""

import tempfile
from statistics import median

from playwright.sync_api import sync_playwright

import tests.settings  # noqa: F401  (cuts this process and its children off from real data)
from stackviz.sources.demo import NAME
from tests.browser.chromium import MISSING, find_chromium
from tests.processes import Installation

DELAY = 100  # ms
REST = 500  # ms for which the pointer rests on a link
SAMPLES = 9

_TIME_NEXT_CLICK = """() => {
  window.painted = new Promise((resolve) => addEventListener("click", (click) => {
    const afterPaint = () => setTimeout(() => resolve(performance.now() - click.timeStamp));
    const afterSwap = () => requestAnimationFrame(afterPaint);
    addEventListener("htmx:pushedIntoHistory", afterSwap, { once: true });
  }, { once: true, capture: true }));
}"""


def click_to_paint(page, link):
    link.hover()
    page.wait_for_timeout(REST)
    page.evaluate(_TIME_NEXT_CLICK)
    page.mouse.down()
    page.mouse.up()
    return page.evaluate("window.painted")


def main():
    if not (program := find_chromium()):
        raise SystemExit(f"{MISSING}.")
    with (
        tempfile.TemporaryDirectory() as folder,
        Installation(folder) as installation,
        sync_playwright() as playwright,
    ):
        server = installation.serve("--demo")
        browser = playwright.chromium.launch(executable_path=program)
        page = browser.new_page(viewport={"width": 1440, "height": 900})
        page.goto(server.sign_in_link)
        page.goto(f"{server.url.rstrip('/')}/{NAME}/?scope=all")
        network = page.context.new_cdp_session(page)
        network.send("Network.enable")
        unlimited = {"offline": False, "downloadThroughput": -1, "uploadThroughput": -1}
        network.send("Network.emulateNetworkConditions", {"latency": DELAY, **unlimited})
        times = {"a stack": [], "a PR": []}
        for index in range(SAMPLES):
            times["a stack"].append(click_to_paint(page, page.locator(".row").nth(index)))
            times["a PR"].append(click_to_paint(page, page.locator("[data-pull]").first))
    print("| Round trips | Budget | Median | Worst |\n| --- | --: | --: | --: |")
    for name, samples in times.items():
        typical, worst = median(samples) / DELAY, max(samples) / DELAY
        print(f"| A click on {name} | 1 | {typical:.2f} | {worst:.2f} |")


if __name__ == "__main__":
    main()
