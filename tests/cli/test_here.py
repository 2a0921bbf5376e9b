"""`here`, `show` and `status` in real checkouts."""

import random

import pytest
from django.core.management import CommandError

from stackviz.cli.checkout.remotes import repository_in
from stackviz.stacks import repositories
from tests.cli.running import finish, run, run_json
from tests.factories import REPO, pull
from tests.web.board.pages import save

pytestmark = pytest.mark.usefixtures("stored")


def commits():
    return [(commit["pull"], commit["local"]) for commit in run_json("here")["commits"]]


def shown(*targets):
    return [each["number"] for each in run_json("show", *targets)]


def branch_pull(number, branch, head, base="main", **fields):
    return pull(number, body="", head_ref=branch, head_sha=head, base_ref=base, **fields)


@pytest.fixture
def three(clone):
    return [clone.submitted(number) for number in (1, 2, 3)]


def test_the_commits_are_drawn_with_the_failure_and_the_way_to_fix_it_in_place(clone, three):
    answer = run_json("here")
    assert (answer["repo"], answer["stack"]["landable"]) == (REPO, [1])
    assert answer["commits"][0] == {
        "sha": three[0],
        "subject": "Change 1",
        "pull": 1,
        "local": "submitted",
    }

    text = run("here")
    assert f"  ✕ {three[1][:7]} #2 Change 2" in text
    assert text.count("Reproduce: ") == 1  # under #2, and not again under #3
    assert f"git commit --all --fixup={three[1][:12]} && " in text
    assert "ghstack checkout" not in text and "Submit the local" not in text


def test_amended_new_and_uncommitted_work_is_told_apart(clone, three):
    clone.git("commit", "--amend", "-m", "Reworded\n\n" + clone.git("log", "-1", "--format=%b"))
    assert commits()[-1] == (3, "submitted")
    clone.amend()
    clone.commit("More")
    assert commits() == [(1, "submitted"), (2, "submitted"), (3, "changed"), (None, "new")]

    (clone.path / "1.txt").write_text("edited\n")
    text = run("here")
    assert "changed locally" in text and "not submitted" in text and "uncommitted" in text
    assert "Next\n  Submit the local changes\n      ghstack submit\n" in text


@pytest.mark.parametrize(
    "trailer",
    [
        "Pull Request resolved: https://github.com/{repo}/pull/{number}",
        "Pull-Request-resolved: https://github.example/ACME/Widgets/pull/{number}",
        "gh-metadata: acme widgets {number} gh/ann/7/head",
    ],
)
def test_older_trailers_count(clone, trailer):
    clone.submitted(10, trailer)
    assert commits() == [(10, "submitted")]


def test_a_commit_from_another_repository_is_not_one_of_ours(clone):
    clone.submitted(1)
    clone.submitted(2, "Pull-Request: https://github.com/other/project/pull/{number}")
    assert commits() == [(1, "submitted"), (None, "new")]


def test_a_detached_head_in_a_subfolder_of_a_worktree(clone, three, tmp_path, monkeypatch):
    clone.git("worktree", "add", "--detach", str(tmp_path / "other"), three[1])
    (tmp_path / "other" / "deep").mkdir()
    monkeypatch.chdir(tmp_path / "other" / "deep")
    assert commits() == [(1, "submitted"), (2, "submitted")]
    assert "not in this checkout: #3" in run("here")


def test_trunk_commits_are_left_out_whichever_remote_has_them(clone):
    clone.git("remote", "add", "upstream", f"https://github.com/{REPO}")
    clone.git("remote", "set-url", "origin", "git@github.com:ann/my-fork.git")
    clone.submitted(40)
    clone.pushed("main", remote="upstream")
    clone.submitted(1)
    assert (run_json("here")["repo"], commits()) == (REPO, [(1, "submitted")])


def test_a_fork_without_an_upstream_remote_goes_by_the_trailers(clone, three):
    clone.git("remote", "set-url", "origin", "https://github.com/ann/widgets")
    assert run_json("here")["repo"] == REPO


def test_without_any_trunk_the_messages_say_where_the_stack_begins(clone):
    clone.git("update-ref", "-d", "refs/remotes/origin/main")
    clone.commit(f"Old (#40)\n\nPull Request resolved: https://github.com/{REPO}/pull/40")
    clone.submitted(1)
    clone.commit("More")
    assert commits() == [(1, "submitted"), (None, "new")]
    clone.submitted(2)
    clone.git("switch", "--detach", "HEAD~2")
    assert commits() == [(1, "submitted")]


def test_a_landed_commit_is_to_be_rebased_away(clone, stored):
    save(stored, [pull(50, body="", state="MERGED", base_ref="main", head_ref="done")])
    clone.submitted(50)
    clone.submitted(10)
    text = run("here")
    assert "#50 Change 50  landed" in text and "git pull --rebase origin main" in text


@pytest.mark.parametrize(
    ("written", "base", "short"),
    [
        ("work:widgets", "git@github.com:acme/", "work:"),
        (f"https://github.com/{REPO}", "/srv/mirror/", "https://github.com/"),
    ],
)
def test_a_rewritten_remote(clone, written, base, short):
    clone.git("remote", "set-url", "origin", written)
    clone.git("config", f"url.{base}.insteadOf", short)
    assert run_json("show", "2")[0]["repo"] == REPO


def test_every_form_of_a_remote_gives_its_repository():
    forms = ["https://{}/{}", "https://me:secret@{}:8443/{}", "ssh://git@{}:22/{}", "git@{}:{}"]
    forms += ["git://{}/{}", "{}:{}", "git+ssh://git@{}/{}", "org-1@{}:/{}"]
    chance = random.Random(1)
    for _ in range(300):
        name = f"{chance.choice(['a', 'A-b', 'x_1'])}/{chance.choice(['w', '.dot', 'a.git.b'])}"
        host = chance.choice(["github.com", "ssh.github.com", "git.corp.example", "work"])
        url = chance.choice(forms).format(host, name) + chance.choice(["", ".git", "/", ".git/"])
        assert repository_in(url) == name, url
    for other in ["/srv/acme/widgets", "../a/b", "file:///a/b/c", "git@gitlab.com:a/b", "C:/a/b"]:
        assert repository_in(other) is None


def test_with_nothing_submitted_it_says_so_in_one_line(clone):
    assert run("here").count("\n") == 1 and "no commits that are not on the trunk" in run("here")
    sha = clone.commit("Idea")
    assert (
        run("here") == f"Nothing is submitted here: {REPO} has no open PR for the 1 local commit.\n"
    )
    assert run_json("here") == {
        "repo": REPO,
        "stack": None,
        "commits": [{"sha": sha, "subject": "Idea", "pull": None, "local": "new"}],
    }


def test_outside_a_checkout_of_github_it_says_which(clone, tmp_path, monkeypatch):
    clone.git("remote", "remove", "origin")
    with pytest.raises(CommandError, match="No remote of this checkout is on GitHub"):
        run("here")
    monkeypatch.chdir(tmp_path)
    with pytest.raises(CommandError, match="not in a git checkout"):
        run("here")


def test_a_stack_of_branches(clone, stored):
    clone.git("switch", "--create", "lower")
    clone.commit("First")
    lower = clone.commit("Second")
    clone.pushed("lower")
    clone.git("switch", "--create", "upper", "--track", "lower")
    upper = clone.commit("Third")
    clone.pushed("upper")
    save(stored, [branch_pull(61, "lower", lower), branch_pull(62, "upper", upper, "lower")])
    assert commits() == [(61, "submitted"), (61, "submitted"), (62, "submitted")]
    assert shown("HEAD~2", "upper") == [61, 62]

    clone.commit("Fourth")
    assert commits()[2:] == [(62, "submitted"), (62, "new")]
    clone.git("reset", "--hard", "HEAD~")
    clone.amend()
    assert commits()[1:] == [(61, "submitted"), (62, "changed")]


def test_a_branch_on_a_fork_is_not_mistaken_for_a_namesake(clone, stored):
    clone.git("remote", "add", "upstream", f"https://github.com/{REPO}")
    clone.git("remote", "set-url", "origin", "git@github.com:ann/widgets.git")
    clone.git("switch", "--create", "fix")
    head = clone.commit("Mine")
    save(stored, [branch_pull(70, "fix", "b" * 40, author="bob")])
    assert commits() == [(None, "new")]

    clone.pushed("fix")
    save(stored, [branch_pull(69, "fix", head, from_fork=True)])
    clone.amend()
    assert commits() == [(69, "changed")]
    assert "git push --force-with-lease origin HEAD:fix" in run("here")

    save(stored, [branch_pull(69, "fix", "c" * 40, from_fork=True)])  # "Update branch" on GitHub
    assert "GitHub has a newer version of #69" in run("here")


def test_a_cherry_pick_belongs_to_its_branch_and_not_to_its_trailer(clone, stored):
    clone.git("switch", "--create", "backport")
    head = clone.submitted(40)
    clone.pushed("backport")
    save(stored, [branch_pull(80, "backport", head)])
    assert commits() == [(80, "submitted")]


def test_a_newer_version_on_github_is_pointed_out(clone, three):
    clone.pushed("gh/ann/2/head", three[1])
    assert "GitHub has a newer version of #2 than this checkout\n      ghstack pull" in run("here")


def test_show_takes_urls_numbers_and_revisions(clone, three):
    url = f"https://github.com/{REPO}/pull/10/files?w=1"
    assert shown("HEAD", "HEAD~2", three[1][:12], "20", url, f"{REPO}#30") == [3, 1, 2, 20, 10, 30]
    assert shown() == [3]
    clone.commit("Squashed (#40)")
    clone.pushed("main")
    assert shown("origin/main", "3") == [40, 3]
    clone.commit("Idea")
    for target, reason in [("HEAD", "has not been submitted"), ("nothing", "or a git revision")]:
        with pytest.raises(CommandError, match=reason):
            run("show", target)


def test_status_keeps_to_the_checkouts_repository(clone):
    save(repositories.ensure("b/b"), [pull(77)])
    assert {stack["repo"] for stack in run_json("status")} == {REPO}
    assert {stack["repo"] for stack in run_json("status", "--all-repos")} == {REPO, "b/b"}

    clone.git("remote", "set-url", "origin", "https://github.com/c/c")
    _, text, remarks = finish("status")
    assert "b/b" in text and "stackviz sync c/c" in remarks


def test_a_commits_subject_cannot_steer_the_terminal(clone, three):
    clone.commit("[red]x \x1b]0;t\x07 \u202e")
    assert "[red]x " in run("here") and run("here").replace("\n", "").isprintable()
