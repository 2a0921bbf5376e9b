"""Whatever a person does and whatever happens on GitHub, an open page equals a reload."""

import difflib
import random
from datetime import timedelta
from pathlib import Path

import pytest
from django.core.cache import cache
from django.utils import timezone

from stackviz.accounts.models import Person
from stackviz.notify import channels, news
from tests.browser.steps import poll_now, settle
from tests.sync.helpers import NAME, sweep_after, sync
from tests.sync.test_keeping_up import Team

STEPS = 30
KEYS = ["j", "j", "k", "Enter", "Enter", "Escape", "ArrowUp", "ArrowDown", "b", "p", "w"]


class Walker:
    def __init__(self, page, team, seed):
        self.page, self.team, self.random = page, team, random.Random(seed)
        self.offline = False
        self.first_entry = page.evaluate("navigation.currentEntry.index")

    def step(self):
        steps = {
            self.open_row: 6,
            self.follow_link: 3,
            self.change_section: 2,
            self.press_button: 2,
            self.click_text: 2,
            self.click_anywhere: 1,
            self.press_key: 4,
            self.type_filter: 1,
            self.go_back: 2,
            self.switch_network: 8 if self.offline else 1,
            self.change_github: 5,
        }
        [step] = self.random.choices(list(steps), list(steps.values()))
        step()
        settle(self.page)
        return step.__name__

    def open_row(self):
        self._click_one("[data-row], #back")

    def follow_link(self):
        self._click_one("main a[href]")

    def change_section(self):
        self._click_one(".sections a, #inbox-link, .stack-head .tabs a, #back")

    def press_button(self):
        self._click_one("main summary, main form button")

    def click_text(self):
        self._click_one("main :is(h1, h2, h3, p, code)")

    def click_anywhere(self):
        self._click(*(self.random.randrange(size) for size in self.page.viewport_size.values()))

    def press_key(self):
        self.page.keyboard.press(self.random.choice(KEYS))

    def type_filter(self):
        if self.page.locator("#q").is_visible():
            self.page.fill(
                "#q", self.random.choice(["is:blocked", "is:all", "2", "999", "is:", ""])
            )
            self.page.keyboard.press(self.random.choice(["Enter", "Escape"]))

    def go_back(self):
        if self.page.evaluate("navigation.currentEntry.index") > self.first_entry:
            self.page.go_back()

    def switch_network(self):
        self.offline = not self.offline
        self.page.context.set_offline(self.offline)

    def change_github(self):
        for _ in range(3):
            self.team.act()
        sweep_after(200)
        news.settle(timezone.now() + timedelta(hours=1))

    def _click_one(self, selector):
        if point := self.page.evaluate("pointOn", [selector, self.random.random()]):
            self._click(*point)

    def _click(self, x, y):
        if self.page.evaluate("navigator.maxTouchPoints"):
            self.page.touchscreen.tap(x, y)
        else:
            self.page.mouse.click(x, y)


def differences(page, fresh):
    minute = timezone.now().minute
    poll_now(page)
    theirs = page.evaluate("theirOwn()")
    shown = page.evaluate("outline", theirs)
    fresh.goto(page.url)
    found = list(difflib.unified_diff(shown, fresh.evaluate("outline", theirs), "open", "reload"))
    fresh.goto("about:blank")
    # Waits are counted in minutes, so the two loads must fall within one.
    return differences(page, fresh) if found and timezone.now().minute != minute else found


@pytest.mark.parametrize(
    ("device", "seed", "start"),
    [
        ("page", 1, ""),
        ("page", 2, ""),
        ("phone", 3, ""),
        ("page", 4, "map"),
        ("page", 5, "standup"),
    ],
)
def test_an_open_page_equals_a_reload(request, live_server, github, device, seed, start):
    page = request.getfixturevalue(device)
    team = Team(github.repo(NAME), seed)
    for _ in range(4):
        team.submit()
    sync()
    cache.clear()  # it holds, for two seconds, that no worker is needed yet
    channels.subscribe(channels.inbox_of(Person.local()))
    page.context.add_init_script(path=Path(__file__).with_name("walk.js"))
    fresh = page.context.new_page()
    page.goto(f"/{NAME}/{start}?scope=all")
    walker, taken = Walker(page, team, seed), []

    for _ in range(STEPS):
        taken.append(f"{walker.step()} -> {page.url}")
        if not walker.offline:
            found = differences(page, fresh)
            assert not found, "\n".join([*taken, *found[:60]])
