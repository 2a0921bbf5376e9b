import random
from html import unescape

import pytest
from markdown_it import MarkdownIt

from stackviz.web.reports.markdown import escape
from tests.web.board.pages import ROOT, be, stack_id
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


def test_a_team_status_groups_by_verdict_and_takes_scope_and_filter(client, busy):
    be("bob")

    def headings(query):
        text = client.get(f"{ROOT}status.md?{query}").text
        return [line[4:] for line in text.splitlines() if line.startswith("### ")]

    assert headings("") == ["Blocked (1)", "Ready (1)", "Waiting (1)", "Drafts (1)"]
    assert headings("scope=mine") == ["Ready (1)", "Drafts (1)"]
    assert headings("scope=mine&q=-is:draft") == ["Ready (1)"]
    assert "No stacks." in client.get(f"{ROOT}status.md?q=nothing").text
    assert client.get(f"{ROOT}status.md?q=is:odd").status_code == 400
