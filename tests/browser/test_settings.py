"""The settings pages, where a lost click or a lost secret is lost work."""

from playwright.sync_api import expect

from stackviz.accounts.models import PersonalToken
from stackviz.notify.models import Channel, Subscription
from tests.processes import wait_for


def stored_events():
    return {each.scope: set(each.events) for each in Subscription.objects.all()}


def poll(page):
    with page.expect_response(lambda response: response.request.method == "GET"):
        page.evaluate("htmx.trigger('#poll', 'refresh')")


def test_quick_ticks_in_several_subscriptions_are_all_saved(page):
    page.goto("/-/notifications")
    expected = {scope: events - {"ready", "landed"} for scope, events in stored_events().items()}
    page.evaluate(
        "document.querySelectorAll('[value=ready], [value=landed]').forEach((box) => box.click())"
    )
    wait_for(lambda: page.wait_for_timeout(50) or stored_events() == expected, "the ticks")
    expect(page.locator("[value=ready]:checked, [value=landed]:checked")).to_have_count(0)


def test_a_tick_made_offline_does_not_look_saved(page):
    page.goto("/-/notifications")
    before, box = stored_events(), page.get_by_label("Landed").first
    page.context.set_offline(True)
    box.click()
    expect(page.locator("#toast")).to_contain_text("Not saved")
    expect(box).to_be_checked()
    assert stored_events() == before
    page.errors.clear()  # the browser reports the lost request


def test_a_webhooks_secret_is_in_sight_after_a_double_click_and_outlasts_polls(page):
    page.goto("/-/notifications")
    page.get_by_text("Use another URL").click()
    page.get_by_label("URL", exact=True).fill("http://127.0.0.1:9/hook")
    page.locator("#connect-other button").dblclick()
    secret = page.locator("#secret code")
    expect(secret).to_be_in_viewport()
    poll(page)
    expect(secret).to_have_text(Channel.objects.get(kind="webhook").secret)


def test_a_reload_makes_no_second_token(page):
    page.goto("/-/tokens")
    page.get_by_label("What is it for?").fill("script")
    page.get_by_role("button", name="Make token").dblclick()
    expect(page.locator("#secret code")).to_contain_text("svz_")
    page.reload()
    expect(page.locator("#secret")).to_have_count(0)
    assert PersonalToken.objects.count() == 1


def test_watch_becomes_unwatch_and_back(page, demo):
    page.goto(demo.stacks.filter(open=True).first().get_absolute_url())
    for label in ("Unwatch", "Watch"):
        page.locator("#watch").click()
        expect(page.locator("#watch")).to_have_text(label)
