from datetime import timedelta

from django.utils import timezone
from playwright.sync_api import expect

from stackviz.stacks import repositories
from tests.browser.steps import ROOT, clipboard, live_update, poll_now, press
from tests.factories import checks, pull
from tests.web.board.pages import BROKEN, save, stack_id


def test_a_click_shows_a_prs_failures_without_a_page_load(page):
    page.get_by_role("button", name="Open the demo").click()
    page.wait_for_url(f"**{ROOT}")
    page.evaluate("window.marked = true")
    pane = page.locator("#pane")

    page.click(f"#row-{stack_id(47162)}")
    page.click("#pull-47163")

    expect(pane).to_contain_text("inherits from #47162")
    expect(pane).to_contain_text("test_conv_bias_relu_bf16")
    expect(page.locator(".stop[aria-current]")).to_have_id("pull-47163")
    page.go_back()
    expect(pane).to_contain_text("starts here")
    page.go_back()
    expect(pane).to_have_count(0)
    assert page.evaluate("window.marked")

    page.go_forward()
    page.go_forward()
    page.reload()
    expect(pane).to_contain_text("inherits from #47162")
    press(page, "Escape")
    expect(pane).to_have_count(0)


def test_a_stacks_own_page_keeps_githubs_address_and_the_unread_count(page, demo):
    page.goto(f"{ROOT}pull/47162")
    page.click("#pull-47161")
    page.click("#copy-stack")

    assert page.url.endswith("/pull/47161")
    assert "#47162" in clipboard(page)
    live_update(page, demo)
    unread = page.inner_text("#inbox-link .count")
    assert page.title().startswith(f"({unread}) #47161 [codegen]")

    page.click("#view-Graph")
    page.click("#list a[data-pull='47164']")
    expect(page.locator("#pane")).to_contain_text("inherits from #47162")
    assert page.url.endswith("/graph?pull=47164")


def test_a_phone_shows_the_stack_or_the_pane(page, demo):
    page.set_viewport_size({"width": 390, "height": 844})
    page.goto(f"{ROOT}?stack={stack_id(47162)}")
    expect(page.locator("#pane")).to_be_hidden()

    page.click("#pull-47162")
    expect(page.locator("#list")).to_be_hidden()
    page.get_by_role("link", name="Stack of 5").click()
    expect(page.locator("#pull-47162")).to_be_in_viewport()


def test_polling_rests_in_a_hidden_tab_and_survives_a_lost_server(page, demo):
    page.clock.install()
    page.goto(ROOT)
    polls = []
    page.on("request", lambda request: "v=" in request.url and polls.append(request))
    hide = (
        "hidden => Object.defineProperty(document, 'hidden', {value: hidden, configurable: true})"
    )

    page.evaluate(hide, True)
    page.clock.run_for(20_000)
    page.evaluate(hide, False)
    assert polls == []

    page.context.set_offline(True)
    page.clock.run_for(5000)
    expect(page.locator("#offline")).to_be_visible()

    page.context.set_offline(False)
    save(demo, [pull(1, author="mira", title="While you were away")])
    page.clock.run_for(5000)
    expect(page.get_by_text("While you were away")).to_be_visible()
    expect(page.locator("#offline")).to_be_hidden()
    page.errors.clear()


def test_a_page_that_is_not_live_keeps_its_header_true(page, demo):
    repository = repositories.ensure("acme/widgets", synced_at=timezone.now() - timedelta(hours=3))
    page.goto("/-/welcome")
    page.fill("#repository", "half/typed")
    expect(page.locator("#data-age")).to_contain_text("3 h ago")
    assert str(timezone.now().year)[:3] in page.get_attribute("#data-age time", "title")

    repositories.update(repository, synced_at=timezone.now() - timedelta(minutes=2))
    poll_now(page)
    expect(page.locator("#data-age")).to_contain_text("2 min ago")

    repositories.update(repository, sync_error="The token was revoked.")
    poll_now(page)
    expect(page.locator("#alerts")).to_contain_text("The token was revoked.")
    expect(page.locator("#repository")).to_have_value("half/typed")
    assert "Welcome" in page.title()


def test_the_part_that_has_the_focus_is_redrawn_too(page, busy):
    page.goto(f"/{busy.name}/pull/1")
    page.click(".stack-head h1")
    expect(page.locator("#land")).to_be_visible()

    save(busy, [pull(1, [1, 2, 3], checks=checks(BROKEN))])
    poll_now(page)

    expect(page.locator("#land")).to_have_count(0)
