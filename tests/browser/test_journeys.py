"""Three people get their answer by keyboard alone, while the data changes under them."""

from playwright.sync_api import expect

from stackviz.notify.models import Watch
from tests.browser.steps import ROOT, clipboard, live_update, press, press_until
from tests.web.board.pages import stack_id


def test_an_engineer_finds_the_blocker_and_copies_the_merge_command(page, demo):
    page.goto(ROOT)
    press(page, "/", *"half a thought", "Escape")
    press_until(page, "j", f"#row-{stack_id(47162)}")
    press(page, "Enter", "ArrowUp")
    expect(page.locator("#pane")).to_have_attribute("data-number", "47163")
    press(page, "b")
    expect(page.locator("#pane .cause").first).to_contain_text("test_conv_bias_relu_bf16")
    press(page, "p")
    press_until(page, "Tab", "#unrelated-47162 > summary")
    press(page, "Enter")
    press_until(page, "Tab", "#pane .labels a")

    place = live_update(page, demo)

    assert "half a thought" in place["typed"]
    assert place["paneScroll"] > 0
    assert "unrelated-47162" in place["folds"]
    expect(page.get_by_text("Just in")).to_be_attached()
    press(page, "y")
    assert clipboard(page).endswith("/pull/47161 --body '@pytorchbot merge'")


def test_a_lead_finds_the_teams_longest_blocked_stack_and_watches_it(page, demo):
    page.goto(ROOT)
    press(page, "/", *"team:run")
    page.get_by_role("button", name="team:runtime").wait_for()
    press(page, "ArrowDown")
    press(page, "Enter")
    press(page, "/", *" is:blocked sort:wai")

    assert live_update(page, demo)["typed"] == ["team:runtime is:blocked sort:wai"]

    press(page, *"ting")
    press(page, "Enter")
    press(page, "j", "w")
    expect(page.locator("#watch")).to_have_text("Unwatch")
    assert Watch.objects.get().stack_id == stack_id(46620)


def test_the_person_on_call_finds_yesterdays_revert_and_what_it_took(page, demo):
    page.goto(ROOT)
    press_until(page, "Tab", ".sections a[href$=activity]")
    press(page, "Enter")
    press_until(page, "j", "a[href$='/pull/47251']")

    assert live_update(page, demo)["scroll"]

    press(page, "Enter")
    expect(page.locator("#history")).to_contain_text("Reverted by amara")
    expect(page.locator("#history")).to_contain_text("Reverted with it: #47252, #47253")
