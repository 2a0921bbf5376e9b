"""What the browser tests do and check, in a user's terms."""

import itertools

from stackviz.sources.demo import NAME
from tests.factories import pull
from tests.web.board.pages import save

ROOT = f"/{NAME}/"

_numbers = itertools.count(90_000)
_IDLE = """async () => {
  for (let quiet = 0; quiet < 3; ) {
    await new Promise((resolve) => setTimeout(resolve, 5));
    quiet = document.querySelector(".htmx-request") ? 0 : quiet + 1;
  }
}"""
_PLACE = """() => {
  const focused = document.activeElement;
  return {
    sameDocument: window.marked,
    focus: focused.id || focused.outerHTML,
    scroll: scrollY && Math.round(focused.getBoundingClientRect().top),
    paneScroll: document.querySelector(".story")?.scrollTop,
    typed: [...document.querySelectorAll("input:not([type=hidden])")].map((field) => field.value),
    folds: [...document.querySelectorAll("details[open]:not(.group)")].map((fold) => fold.id),
    folded: [...document.querySelectorAll(".group:not([open])")].map((fold) => fold.id),
  };
}"""


def settle(page):
    """Wait until no request is under way, nor about to start."""
    page.evaluate(_IDLE)


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
        settle(page)


def press_until(page, key, selector):
    for _ in range(80):
        if page.evaluate("selector => document.activeElement.matches(selector)", selector):
            return
        press(page, key)
    raise AssertionError(f"{key} never reaches {selector}")


def poll_now(page):
    settle(page)
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    settle(page)


def clipboard(page):
    page.get_by_text("Copied").wait_for()
    return page.evaluate("navigator.clipboard.readText()")


def live_update(page, repository):
    """A PR arrives, the page takes it in, and the person's place in it stays as it was."""
    page.evaluate("window.marked = true")
    before, poll = page.evaluate(_PLACE), page.get_attribute("#page", "data-version")
    save(repository, [pull(next(_numbers), author="mira", title="Just in")])
    poll_now(page)
    page.wait_for_selector(f"#page:not([data-version='{poll}'])", state="attached")
    assert page.evaluate(_PLACE) == before
    return before
