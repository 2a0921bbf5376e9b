from stackviz.accounts import teams
from stackviz.accounts.models import Team
from stackviz.sources.demo import failures
from tests.web.html import parse, texts
from tests.web.reports.reading import words


def tell(world):
    world.stack("mira", 200, "Red for long").submit(200, failures.CONV)
    world.stack("yuki", 2, "Red just now").submit(2, failures.STRIDES)
    world.stack("mira", 30, "Unread").submit(30)
    world.stack("yuki", 9, "Mergeable").submit(9).review(5, "rev")
    back = world.stack("mira", 90, "Taken back").submit(90).review(80, "rev").land(70)
    back.revert(60, "sam", "weird", "Odd")
    world.stack("mira", 400, "Sketch").set(draft=True).submit(400)
    world.save()


def table(response):
    rows = parse(response).select(".places tbody tr")
    return [" ".join(map(words, row.select("th > b, td.number"))) for row in rows]


def test_each_place_has_its_stacks_and_their_waits(client, world):
    tell(world)
    response = client.get(f"{world.root}waits")

    assert table(response) == [
        "Review 1 30 h 30 h",
        "Author 2 4.2 d 8.3 d",
        "CI 0 – –",
        "Merge 1 5 h 5 h",
        "Reland 1 2.5 d 2.5 d",
    ]
    bars = parse(response).select('rect[width="50.00%"]')
    assert [(bar["class"][0][-1], bar["x"].removesuffix("%")) for bar in bars] == [
        ("3", "0.00"),
        ("1", "0.00"),
        ("5", "50.00"),
        ("2", "0.00"),
        ("3", "0.00"),
    ]


def test_the_longest_blocked_come_first_and_drafts_never(client, world):
    teams.save(Team(), "Core", ["yuki"])
    tell(world)

    def titles(query=""):
        return texts(client.get(f"{world.root}waits{query}"), ".line > .truncate > b")

    assert titles() == ["Red for long", "Taken back", "Red just now", "Unread", "Mergeable"]
    assert titles("?scope=team:core") == ["Red just now", "Mergeable"]


def test_a_wait_that_is_nobodys_turn_says_so(client, world):
    world.stack("yuki", 9, "Merging").submit(9).review(5, "rev").merge(1)
    world.save()
    assert texts(client.get(f"{world.root}waits"), ".line .who") == ["nobody"]
