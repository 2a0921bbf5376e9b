import re

from stackviz.accounts import teams
from stackviz.accounts.models import Team
from stackviz.reports import feed as feed_module
from tests.web.html import parse, texts
from tests.web.reports.reading import link, rows, words


def landed(world, author, hours, *titles, open_for=10):
    opened = hours + open_for
    return world.stack(author, opened, *titles).submit(opened).review(hours + 2, "rev").land(hours)


def weeks(response):
    titles = texts(response, ".weeks title")
    return [
        re.fullmatch(r".*eek of (.+): (\d+) landed, (\d+) reverted", t).groups() for t in titles
    ]


def test_a_revert_is_one_entry_that_says_what_it_took(client, world):
    chain = landed(world, "mira", 40, "Bottom", "Middle", "Top")
    chain.part(1).revert(25, "sam", "nosignal", "Broke <b>macOS", "See test_wheel")
    world.save()
    bottom, middle, top = (f"#{pull.number} {pull.title}" for pull in chain.pulls)

    assert rows(client.get(f"{world.root}activity")) == [
        f"{middle} Reverted with 1 more mira 1 d ago By sam nosignal Broke <b>macOS "
        f"See test_wheel Reverted with it: {top}",
        f"{top} Landed with 2 more mira 1 d ago {middle} {bottom}",
    ]
    assert len(rows(client.get(f"{world.root}activity?show=reverts"))) == 1


def test_prs_of_a_stack_that_land_apart_and_stacks_that_land_at_once_stay_apart(client, world):
    chain = world.stack("mira", 50, "Bottom", "Top").submit(50).review(45, "rev")
    chain.part(0, 1).land(30)
    chain.part(1).land(5)
    landed(world, "yuki", 5, "Other")
    world.save()

    feed = rows(client.get(f"{world.root}activity"))
    assert len(feed) == 3
    assert not any("more" in row for row in feed)


def test_the_figures_count_weeks_classes_and_first_lands(client, world):
    landed(world, "mira", 24 * 15, "Old", open_for=200)
    again = landed(world, "mira", 40, "Twice", open_for=30)
    again.revert(30, "sam", "ghfirst", "Internal").submit(20).land(10)
    landed(world, "yuki", 5, "Quick", open_for=3)
    world.save()

    response = client.get(f"{world.root}activity")
    assert weeks(response) == [("May 25", "1", "0"), ("June 1", "0", "0"), ("June 8", "3", "1")]
    text = words(parse(response))
    assert "1 reverted, 25.0% of lands ghfirst 1" in text
    assert "30 h median, 90% within 8.3 d Under 4 hours 1 4 to 24 hours 0 1 to 3 days 1" in text
    assert "Relanded since" in text


def test_old_history_is_charted_up_to_its_last_week(client, world):
    landed(world, "mira", 24 * 302, "Long ago")
    world.save()
    assert weeks(client.get(f"{world.root}activity")) == [("August 11", "1", "0")]


def test_weeks_before_the_trunk_was_read_are_not_charted_as_empty(client, world):
    landed(world, "mira", 24 * 60, "Known from its own page")
    world.commits.clear()
    landed(world, "mira", 5, "Recent")
    world.save()

    response = client.get(f"{world.root}activity")
    assert weeks(response) == [("June 8", "1", "0")]
    assert len(rows(response)) == 2


def test_a_scope_narrows_the_feed_and_the_charts(client, world):
    teams.save(Team(), "Core", ["Yuki"])
    landed(world, "mira", 9, "Hers")
    landed(world, "Yuki", 5, "Theirs")
    world.save()

    response = client.get(f"{world.root}activity?scope=team:core")
    assert [row.split()[1] for row in rows(response)] == ["Theirs"]
    assert weeks(response) == [("June 8", "1", "0")]


def test_pages_cover_everything_once_without_splitting_an_entry(client, world, monkeypatch):
    monkeypatch.setattr(feed_module, "PAGE_SIZE", 4)
    for hours in (5, 10, 15):
        landed(world, "mira", hours, "A", "B", "C")
    world.save()

    address, feed = f"{world.root}activity", []
    while address:
        response = client.get(address)
        feed += rows(response)
        address = link(response, "next-page")
    assert [re.search(r"with (\d) more mira (\d+) h", row).groups() for row in feed] == [
        ("2", "5"),
        ("2", "10"),
        ("2", "15"),
    ]
