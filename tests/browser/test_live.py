"""The ways in which an open page once went stale."""

from datetime import timedelta

from django.utils import timezone
from playwright.sync_api import expect

from stackviz.accounts.models import Person
from stackviz.notify import channels
from stackviz.stacks import demo as demo_data
from stackviz.stacks import repositories
from tests.browser.steps import ROOT, poll_now, press, settle
from tests.factories import checks, pull
from tests.sync.helpers import NAME, sweep_after, sync
from tests.web.board.pages import BROKEN, be, save, stack_id


def test_polling_rests_in_a_hidden_tab_and_survives_a_lost_server(page, demo):
    page.clock.install()
    page.goto(ROOT)
    polls = []
    page.on("request", lambda request: "hx-trigger" in request.headers and polls.append(request))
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


def test_a_page_with_a_form_stays_current_around_what_is_typed(page, demo):
    repository = repositories.ensure("acme/widgets", synced_at=timezone.now() - timedelta(hours=3))
    page.goto("/-/welcome")
    page.fill("#id_repository", "half/typed")
    expect(page.locator("#data-age")).to_contain_text("3 h ago")
    page.hover("#data-age time")
    assert str(timezone.now().year)[:3] in page.get_attribute("#data-age time", "title")

    repositories.update(repository, synced_at=timezone.now() - timedelta(minutes=2))
    poll_now(page)
    expect(page.locator("#data-age")).to_contain_text("2 min ago")

    repositories.update(repository, sync_error="The token was revoked.")
    poll_now(page)
    expect(page.locator("#alerts")).to_contain_text("The token was revoked.")
    expect(page.locator("#id_repository")).to_have_value("half/typed")
    assert "Welcome" in page.title()


def test_the_part_that_has_the_focus_is_redrawn_too(page, busy):
    page.goto(f"/{busy.name}/pull/1")
    page.click(".stack-head h1")
    expect(page.locator("#land")).to_be_visible()

    save(busy, [pull(1, [1, 2, 3], checks=checks(BROKEN))])
    poll_now(page)

    expect(page.locator("#land")).to_have_count(0)


def test_a_new_group_arrives_unfolded_and_a_folded_one_stays_so(page, busy):
    page.goto(f"/{busy.name}/?scope=all&q=author:bob,cy")
    page.click("#group-waiting > summary")

    save(busy, [pull(10, author="bob", checks=checks(BROKEN))])
    poll_now(page)

    expect(page.locator(f"#group-blocked #row-{stack_id(10)}")).to_be_visible()
    expect(page.locator(f"#row-{stack_id(20)}")).to_be_hidden()


def test_folding_a_group_closes_its_open_stack(page, busy):
    page.goto(f"/{busy.name}/?scope=all&stack={stack_id(30)}")

    page.click("#group-draft > summary")

    expect(page.locator("#pane")).to_have_count(0)
    expect(page.locator(f"#row-{stack_id(30)}")).to_be_hidden()


def test_the_board_stays_on_mine_when_my_last_stack_lands(page, busy):
    be("bob")
    page.goto(f"/{busy.name}/")

    save(busy, [pull(number, author="bob", state="CLOSED") for number in (10, 30)])
    poll_now(page)

    expect(page.get_by_text("You have no open stacks")).to_be_visible()


def test_a_click_made_offline_is_caught_up(page, busy):
    page.goto(f"/{busy.name}/pull/1")
    page.context.set_offline(True)
    page.click("#pull-3")
    expect(page.locator("#offline")).to_be_visible()
    assert page.url.endswith("/pull/1")

    page.context.set_offline(False)

    expect(page.locator("#story-3")).to_be_visible()
    assert page.url.endswith("/pull/3")


def test_an_event_ticked_offline_does_not_look_saved(page, busy):
    channels.subscribe(channels.inbox_of(Person.local()))
    page.goto("/-/notifications")
    box = page.locator("form.events input[type=checkbox]").first
    ticked = box.is_checked()

    page.context.set_offline(True)
    box.click()

    expect(page.get_by_text("Not saved")).to_be_visible()
    expect(box).to_be_checked(checked=ticked)

    page.context.set_offline(False)
    box.click()
    settle(page)
    page.reload()
    expect(box).to_be_checked(checked=not ticked)


def test_fetching_ends_for_a_number_that_github_lacks(page, github):
    github.repo(NAME).open_stack([1])
    sync()
    page.goto(f"/{NAME}/")
    press(page, "/", *"999", "Enter")
    expect(page.locator("h1")).to_contain_text("Fetching #999")

    sweep_after(1)
    poll_now(page)

    expect(page.locator("h1")).to_have_text("GitHub has no pull request #999")


def test_not_found_ends_when_the_repository_is_there(page):
    assert page.goto(f"{ROOT}waits").status == 404

    demo_data.load()
    poll_now(page)

    expect(page.locator("h1")).to_have_text("Waits")


def test_a_refused_form_keeps_its_error_and_its_url(page):
    page.goto("/-/welcome")
    page.fill("#id_repository", "no such thing")
    press(page, "Enter")
    poll_now(page)

    expect(page.locator(".errorlist")).to_contain_text("is not a repository")
    assert page.url.endswith("/-/welcome")
    assert "status of 400" in page.errors.pop()
    page.errors.clear()
