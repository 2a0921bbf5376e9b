"""`status` and `show`."""

import io
import json
from datetime import timedelta

import pytest
from django.core.management import CommandError, call_command

from stackviz.accounts import teams
from stackviz.accounts.models import Team
from stackviz.snapshot import PullSnapshot
from stackviz.stacks import repositories
from tests.cli.running import run
from tests.factories import NOON, REPO, ancestry, checks, comment, pull
from tests.web.board.pages import save, team_at_work

NASTY = "[bold]x[/] :smile: \x1b]0;t\x07\x9b31m\r\nnext"


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.fixture
def repository(db, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TERM", "xterm")
    for name in ("NO_COLOR", "FORCE_COLOR", "TTY_COMPATIBLE"):
        monkeypatch.delenv(name, raising=False)
    stored = repositories.ensure(REPO, private=False, default_branch="main")
    save(stored, team_at_work())
    return stored


def bottoms(*args):
    return sorted(each["pulls"][0]["number"] for each in json.loads(run("status", "--json", *args)))


def test_a_stack_is_drawn_top_first_with_its_verdict_and_next_step(repository):
    lines = run("status", "https://github.com/ACME/widgets", "--filter", "is:blocked").splitlines()

    assert lines[2] == "BLOCKED  Enable fusion  ann"
    assert lines[3].startswith("  #1 can land; #2 ")
    assert [line[:25] for line in lines[4:7]] == [
        "  ○ #3 Enable fusion     ",
        "  ✕ #2 Lower convolutions",
        "  ✓ #1 Fuse epilogues    ",
    ]
    assert lines[7].startswith("  Next: ")
    assert lines[8].startswith("  To land #1: ")


def test_forks_are_drawn_as_branches(repository):
    chains = [(51,), (51, 52), (51, 52, 53), (51, 54), (51, 55)]
    save(repository, [pull(c[-1], author="zed", ancestry=ancestry(*c)) for c in chains])

    tree = run("status", "--author", "zed").splitlines()[4:11]
    assert [line.partition(" Change")[0] for line in tree] == [
        "  ✓   #53",
        "  ✓   #52",
        "  │ ✓ #54",
        "  ├─╯",
        "  │ ✓ #55",
        "  ├─╯",
        "  ✓   #51",
    ]


def test_author_filter_and_all_choose_the_stacks(repository):
    teams.save(Team(), "Core", ["cy", "bob"])
    assert bottoms() == [1, 10, 20, 30]
    assert bottoms("--all") == [1, 10, 20, 30, 40]
    assert bottoms(REPO, "--author", "@Bob") == [10, 30]
    assert bottoms("--filter", "team:core -is:draft") == [10, 20]
    assert bottoms("--author", "nobody") == []
    assert "No stacks to show." in run("status", "--author", "nobody")


def test_without_a_repo_all_real_repositories_are_listed(repository):
    save(repositories.ensure("b/b"), [pull(77)])
    save(repositories.ensure("invented/one", demo=True), [pull(88)])
    assert bottoms() == [1, 10, 20, 30, 77]
    assert bottoms("invented/one") == [88]


def test_an_empty_installation_says_what_to_do(db):
    assert json.loads(run("status", "--json")) == []
    assert "stackviz sync OWNER/REPO" in run("status")


def test_colour_is_for_terminals_and_red_for_the_root_blocker(repository, monkeypatch):
    lines = run("status", out=Terminal).splitlines()
    assert ["#2 Lower" in line for line in lines if "\x1b[31m✕" in line] == [True]
    assert "\x1b" not in run("status")
    monkeypatch.setenv("NO_COLOR", "1")
    assert "\x1b" not in run("status", out=Terminal)


@pytest.mark.parametrize("command", [["status"], ["show", REPO, "60"]])
def test_text_from_github_cannot_steer_the_terminal(repository, command):
    save(repository, [pull(60, title=NASTY, checks=checks({NASTY: f"ValueError: {NASTY}"}))])

    text, raw = run(*command), run(*command, "--json")
    assert "[bold]x[/] :smile:  ]0;t 31m next" in text
    assert (text + raw).replace("\n", "").isprintable()
    assert NASTY in [each["title"] for each in json.loads(raw)]


@pytest.mark.parametrize("command", [["status", "--author", "zed"], ["show", REPO, "70"]])
def test_a_verdict_that_time_has_changed_is_current(repository, time_machine, command):
    time_machine.move_to(NOON + timedelta(minutes=5))
    started = comment("pytorchmergebot", "### Merge started\nYour change will be merged", 1)
    save(repository, [pull(70, author="zed", comments=[started])])
    stacks = repository.stacks.filter(terms__term="author:zed")
    assert stacks.get().verdict == "landing"

    time_machine.shift(timedelta(hours=8))
    run(*command)
    assert stacks.get().verdict != "landing"


def test_show_explains_each_pr_in_the_order_asked(repository):
    assert [each["number"] for each in json.loads(run("show", REPO, "3", "#1", "--json"))] == [3, 1]
    text = run("show", REPO, "3")
    assert text.startswith("#3 Enable fusion\nopen · by ann · on #2 · approved by rev\n")
    assert "CI failing  1 failed, 3 passed" in text
    assert "Next\n  Fix #2 and push again (ann)\n" in text
    assert "      pull / linux / test  new\n      Reproduce: " in text
    assert "2026-06-01 12:00 UTC  Approved by rev" in text


def test_the_commands_and_the_api_give_the_same_json(repository, client, settings):
    settings.SITE_URL = "http://testserver"
    api = f"/api/v1/repos/{REPO}"
    assert json.loads(run("status", "--json")) == client.get(f"{api}/stacks").json()["items"]
    assert json.loads(run("show", REPO, "2", "--json")) == [client.get(f"{api}/pulls/2").json()]


@pytest.mark.parametrize(
    ("command", "reason"),
    [
        (["show", REPO, "1", "999"], "#999 of acme/widgets is not stored here"),
        (["show", REPO, "404"], "#404 of acme/widgets is not stored here"),
        (["show", REPO, "9" * 30], "is not a PR's number"),
        (["show", REPO], "Add the number of a PR"),
        (["show", "1"], "Outside a checkout"),
        (["show", REPO, "one"], "is not a PR's number or URL"),
        (["show", "a/b", "1"], "#1 of a/b is not stored here. .*token"),
        (["status", "a/b"], "stackviz sync a/b"),
        (["status", "nonsense"], "is not a repository"),
        (["status", "--filter", "is:odd"], "There is no is:odd"),
    ],
)
def test_a_mistake_gets_its_cause_and_cure(repository, command, reason):
    save(repository, [PullSnapshot(number=404, missing=True)])
    with pytest.raises(CommandError, match=reason):
        run(*command)


def test_show_tells_a_real_revert_with_its_follow_up(db, corpus):
    call_command("import", str(corpus / "threads"), repo="pytorch/pytorch")
    history = run("show", "pytorch/pytorch", "126615").partition("History")[2]
    assert "Reverted by DanilBaibak (ghfirst)" in history
    assert "pattern_matcher" in history
