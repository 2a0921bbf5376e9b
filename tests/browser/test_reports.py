from playwright.sync_api import expect

from tests.browser.steps import ROOT
from tests.web.board.pages import stack_id

_OFF_CENTRE = """() => [...document.querySelectorAll(".map-title")].map((title, index) => {
  const middle = ({ top, bottom }) => (top + bottom) / 2;
  const capsule = document.querySelectorAll(".capsule")[index];
  return Math.abs(middle(title.getBoundingClientRect()) - middle(capsule.getBoundingClientRect()));
})"""


def test_the_maps_beads_line_up_with_their_titles_and_lead_to_their_prs(page, demo):
    page.goto(f"{ROOT}map")
    offsets = page.evaluate(_OFF_CENTRE)
    assert len(offsets) == demo.stacks.filter(open=True).count()
    assert max(offsets) < 2

    page.locator('.bead a[href$="/47162"]').click()
    page.wait_for_url("**/pull/47162")
    page.go_back()
    page.locator("#show-stranded").click()
    expect(page.locator(".map-stack")).to_have_count(1)
    page.locator(".map-stack").click()
    page.wait_for_url(f"**/stack/{stack_id(47251)}")


def test_the_graph_has_the_whole_width_until_a_pr_is_chosen(page, demo):
    page.goto(f"{ROOT}stack/{stack_id(47162)}/graph")
    expect(page.locator("#pane")).to_be_hidden()
    page.locator("#node-47162").click()
    expect(page.locator("#pane")).to_be_visible()


def test_a_standup_since_a_chosen_date_is_copied_as_markdown(page, demo):
    page.goto(f"{ROOT}standup")
    page.fill("#since", "2026-01-05")
    page.click("#show-since")
    page.wait_for_url("**since=2026-01-05")
    page.click("#copy-status")
    expect(page.locator("#toast")).to_contain_text("Copied")
    assert "Since Mon 2026-01-05 00:00 UTC" in page.evaluate("navigator.clipboard.readText()")
