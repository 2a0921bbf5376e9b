import pytest

from stackviz.stacks import repositories
from tests.browser.steps import ROOT
from tests.web.board.pages import stack_id

_AUDIT = """async () => {
  const { violations } = await axe.run({ resultTypes: ["violations"] });
  return violations
    .filter((found) => ["serious", "critical"].includes(found.impact))
    .flatMap((found) => found.nodes.slice(0, 3).map((node) => `${found.id}: ${node.target}`));
}"""
_UNFOLD = "document.querySelectorAll('details:not(.menu)').forEach((fold) => (fold.open = true))"

PAGES = {
    "board": ["?scope=all&stack={stack}", "?q=nothing+matches", "?q=is:wrong", "/acme/empty/"],
    "stack": [
        "pull/47250",
        "pull/47251",
        "pull/47400",
        "pull/47551",
        "pull/46757",
        "pull/47862",
        "pull/47726",
        "stack/{stack}/graph",
        "stack/{stack}/timeline",
    ],
    "reports": ["map", "failures", "activity?scope=mine", "waits", "standup?since=7d"],
    "settings": [
        "/-/welcome",
        "/-/inbox",
        "/-/notifications",
        "/-/teams",
        "/-/tokens",
        "/-/status",
    ],
}


def faults(page, axe):
    page.evaluate(axe)
    page.evaluate(_UNFOLD)
    found = []
    for scheme, width in (("light", 1280), ("dark", 1280), ("light", 390)):
        page.emulate_media(color_scheme=scheme)
        page.set_viewport_size({"width": width, "height": 800})
        if page.evaluate("document.documentElement.scrollWidth") > width:
            found.append(f"wider than {width} px")
        if width > 390:
            found += [f"{scheme}: {fault}" for fault in page.evaluate(_AUDIT)]
    return [f"{page.url} {fault}" for fault in found]


@pytest.mark.parametrize("part", PAGES)
def test_every_page_is_accessible_and_fits_a_phone(page, demo, axe, part):
    found = []
    for address in PAGES[part]:
        if "acme" in address:
            repositories.ensure("acme/empty", followed=True, sync_error="Run `gh auth login`.")
        address = address.format(stack=stack_id(47162))
        assert page.goto(address if address.startswith("/") else ROOT + address).ok
        found += faults(page, axe)

    assert found == []


def test_so_are_the_pages_for_strangers_and_for_errors(page, axe):
    page.locator("#id_repository").blur()
    page.keyboard.press("?")
    assert page.locator("#help").is_visible()
    found = faults(page, axe)
    page.context.clear_cookies()
    for address in ["/", "/-/login", "/nowhere"]:
        page.goto(address)
        found += faults(page, axe)

    assert found == []
