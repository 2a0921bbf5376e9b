import random
import re
from html import unescape

import pytest
from markdown_it import MarkdownIt

from stackviz.reports.markdown import escape
from stackviz.stacks.models import Repository
from tests.web.board.pages import ROOT, be, stack_id
from tests.web.html import text as page_text
from tests.web.reports.reading import HOSTILE

RENDER = MarkdownIt("commonmark").enable("strikethrough").renderInline


def is_plain(text):
    html = RENDER(escape(text))
    return "<" not in html and unescape(html) == text


@pytest.mark.parametrize("title", [*HOSTILE, "[x](//e.com)", "![x](y)", "__init__ *a* ~~b~~ `c`"])
def test_titles_render_as_themselves(title):
    assert is_plain(title)


def test_random_punctuation_renders_as_itself():
    rng = random.Random(1)
    texts = ("".join(rng.choices("a1 []()*_`<>&#;~\\!:", k=12)).strip() for _ in range(2000))
    assert [text for text in texts if not is_plain(text)] == []


def test_ordinary_titles_are_left_readable_and_mentions_ping_nobody():
    assert escape("[inductor] Fix test_conv & more") == "[inductor] Fix test_conv & more"
    assert "@everyone" not in escape("hi @everyone")
    assert escape("a\n# b") == "a # b"


def test_a_stack_lists_its_prs_top_first_with_links_to_github(client, busy, settings):
    response = client.get(f"{ROOT}stack/{stack_id(1)}/status.md")

    assert response["Content-Type"] == "text/markdown; charset=utf-8"
    heading, _, summary, _, *pulls = response.text.splitlines()
    assert heading.startswith("**Blocked:** Enable fusion (ann, 3 open PRs")
    assert summary.startswith("#1 can land; #2 ")
    assert "Next (ann): " in summary
    assert [line.partition(" — ")[0] for line in pulls] == [
        f"- [ ] [#{number}]({settings.GITHUB_WEB_URL}{ROOT}pull/{number}) {title}"
        for number, title in [
            (3, "Enable fusion"),
            (2, "Lower convolutions"),
            (1, "Fuse epilogues"),
        ]
    ]


def test_a_standup_goes_by_person_and_takes_scope_and_filter(client, busy):
    be("bob")

    def outline(query):
        text = client.get(f"{ROOT}status.md?{query}").text
        return " ".join(map("".join, re.findall(r"^### (.*)|^- \*\*(.*?):", text, re.MULTILINE)))

    assert outline("").startswith("ann Stuck bob Can land Draft ")
    assert outline("scope=mine") == "bob Can land Draft"
    assert outline("scope=mine&q=-is:draft") == "bob Can land"
    assert "No stacks." in client.get(f"{ROOT}status.md?q=nothing").text


@pytest.mark.parametrize("query", ["q=is:odd", "since=soon", "since=2999-01-01", "since=%00"])
def test_a_bad_filter_or_date_is_refused_with_its_reason(client, busy, query):
    response = client.get(f"{ROOT}status.md?{query}")
    assert response.status_code == 400
    assert response.text.strip() in page_text(client.get(f"{ROOT}standup?{query}"))


def test_every_link_of_a_standup_stands_beside_its_own_title(client, busy):
    links = re.findall(r"\[#(\d+)\]\(.*?\) (.*?) —", client.get(f"{ROOT}status.md").text)
    assert ("2", "Lower convolutions") in links
    assert all(busy.pulls.get(number=number).title == title for number, title in links)


def test_a_standup_tells_lands_and_reverts_since_a_date_and_the_age_of_its_data(client, world):
    world.stack("mira", 300, "Old").submit(300).review(290, "rev").land(200)
    chain = world.stack("yuki", 60, "Low", "High").submit(60).review(50, "rev").land(40)
    chain.part(1).revert(10, "sam", "nosignal", "Broke @ci")
    world.save()
    Repository.objects.update(synced_at=world.ago(2))
    low, high = (f"#{pull.number}" for pull in chain.pulls)

    def lines(since):
        text = client.get(f"{world.root}status.md?since={since}").text
        return re.sub(r"\[(#\d+)\]\(.*?\)", r"\1", text).splitlines()

    since_monday = lines("2026-06-08")
    assert since_monday[2:8] == [
        "Since Mon 2026-06-08 00:00 UTC: 2 PRs landed, 1 reverted. 1 stack stuck.",
        *("", "### yuki", ""),
        f"- **Landed:** {high} High — with {low}",
        f"- **Reverted:** {high} High — by sam (nosignal) “Broke @\u200bci”",
    ]
    assert since_monday[8].startswith(f"- **Stuck:** {high} High — for 10 h: ")
    assert since_monday[-1].startswith("_Data from 2026-06-10 10:00 UTC, 2 h old.")
    assert "0 PRs landed, 1 reverted" in lines("")[2]
    assert "3 PRs landed" in lines("2w")[2]
