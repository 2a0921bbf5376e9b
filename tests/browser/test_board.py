from playwright.sync_api import expect

from tests.browser.steps import ROOT, clipboard, live_update, press
from tests.factories import checks, stack
from tests.web.board.pages import BROKEN, save, stack_id


def test_a_click_shows_a_prs_failures_without_a_page_load(page):
    page.get_by_role("button", name="Open the demo").click()
    page.wait_for_url(f"**{ROOT}")
    page.evaluate("window.marked = true")
    pane = page.locator("#pane")

    page.click(f"#row-{stack_id(47162)}")
    page.click("#pull-47163")

    expect(pane).to_have_attribute("data-number", "47163")
    expect(pane).to_contain_text("test_conv_bias_relu_bf16")
    expect(page.locator(".pulls [aria-current]")).to_have_id("pull-47163")
    page.go_back()
    expect(pane).to_have_attribute("data-number", "47162")
    page.go_back()
    expect(pane).to_have_count(0)
    assert page.evaluate("window.marked")

    page.go_forward()
    page.go_forward()
    expect(pane).to_have_attribute("data-number", "47163")
    page.reload()
    expect(pane).to_have_attribute("data-number", "47163")
    press(page, "Escape")
    expect(pane).to_have_count(0)


def test_a_stacks_own_page_keeps_githubs_address_and_the_unread_count(page, demo):
    page.goto(f"{ROOT}pull/47162")
    page.click("#pull-47161")
    page.wait_for_url("**/pull/47161")
    page.click("#copy-stack")

    assert "#47162" in clipboard(page)
    live_update(page, demo)
    unread = page.inner_text("#inbox-link .count")
    assert page.title().startswith(f"({unread}) #47161 [codegen]")

    page.click("#view-Graph")
    page.click("#node-47164")
    expect(page.locator("#pane")).to_have_attribute("data-number", "47164")
    assert page.url.endswith("/graph?pull=47164")


def test_on_a_phone_the_pane_scrolls_and_the_stack_keeps_its_place(phone, repository):
    save(
        repository,
        stack(*range(1, 42), checks=checks(BROKEN), labels=[f"{n:020}" for n in range(60)]),
    )
    phone.goto(f"/{repository.name}/?stack={stack_id(1)}")
    expect(phone.locator("#pane")).to_be_hidden()
    phone.tap(".toggle summary")
    phone.locator("#pull-20").scroll_into_view_if_needed()
    place = phone.evaluate("scrollY")

    for go_back in (phone.go_back, lambda: phone.tap("#back")):
        phone.tap("#pull-20")
        expect(phone.locator("#list")).to_be_hidden()
        phone.mouse.move(200, 400)
        phone.mouse.wheel(0, 200)
        phone.wait_for_function("() => document.querySelector('.story').scrollTop > 0")
        go_back()
        expect(phone.locator("#pull-20")).to_be_visible()
        assert phone.evaluate("scrollY") == place > 0


def test_back_returns_to_the_same_place_on_the_board(page, demo):
    page.goto(f"{ROOT}?scope=all")
    page.evaluate("scrollTo(0, 300)")
    page.dispatch_event(".sections a:text('Waits')", "click")  # Playwright's own would scroll
    expect(page.locator("h1")).to_have_text("Waits")
    assert page.evaluate("scrollY") == 0

    page.go_back()

    expect(page.locator("#q")).to_be_attached()
    assert page.evaluate("scrollY") == 300


def test_one_key_moves_into_the_pane_and_back(page, demo):
    page.goto(f"{ROOT}pull/47162")

    press(page, "p")
    expect(page.locator("#story-47162")).to_be_focused()
    press(page, "p")
    expect(page.locator("#pull-47162")).to_be_focused()


def test_a_click_on_what_the_pointer_rests_on_needs_no_server(page, demo):
    page.goto(f"{ROOT}?scope=all")

    for link, result in [
        (f"#row-{stack_id(47162)}", "#story-47162"),
        ("#pull-47161", "#story-47161"),
    ]:
        with page.expect_request_finished(lambda request: "hx-preloaded" in request.headers):
            page.hover(link)
        page.context.set_offline(True)
        page.click(link)
        expect(page.locator(result)).to_be_visible()
        page.context.set_offline(False)


def test_a_stack_is_renamed_in_place(page, demo):
    page.goto(f"{ROOT}?scope=mine&stack={stack_id(47162)}")
    url = page.url

    page.get_by_text("Rename").click()
    page.get_by_label("Name of this stack").fill("Epilogue fusion")
    press(page, "Enter")

    expect(page.locator(".opened > .row")).to_contain_text("Epilogue fusion")
    expect(page.get_by_label("Name of this stack")).to_be_hidden()
    assert page.url == url
