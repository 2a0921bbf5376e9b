import pytest

from stackviz.formats.commits import parse_commit, pull_of_orig

NAMES = {"acme/widgets"}
OWN = "https://github.com/Acme/widgets/pull"
OTHER = "https://github.com/other/repo/pull"
EXPORTED = "\n\nfbshipit-source-id: abc"


@pytest.mark.parametrize(
    ("body", "number"),
    [
        (f"Pull Request resolved: {OWN}/5", 5),
        (f"Pull-Request-resolved: {OWN}/5\r\n", 5),
        (f"Pull-Request: {OWN}/4\n\nPull-Request: {OWN}/5", 5),
        ("gh-metadata: acme widgets 5 gh/ann/1/head", 5),
        (f"Pull-Request: {OTHER}/5", 5),
        (f"Pull-Request: {OWN}/5\nPull-Request: {OTHER}/6", 5),
        (f"See the Pull-Request: {OWN}/5", None),
    ],
)
def test_the_pull_of_an_orig_commit(body, number):
    assert pull_of_orig(f"Fuse (#9)\n\n{body}", NAMES) == number


@pytest.mark.parametrize(
    ("message", "lands", "method"),
    [
        (f"Fuse (#5)\n\nPull Request resolved: {OWN}/5\nApproved by: x", [5], "merge bot"),
        (f"Fuse\n\nPull-Request: {OWN}/5", [5], "ghstack land"),
        (f"Reland Fuse (#4)\n\nPull Request resolved:\n{OWN}/5", [5], "ghstack land"),
        ("Fuse (#4) (#5)", [5], "merge button"),
        ("Merge pull request #5 from ann/fuse\n\nFuse", [5], "merge button"),
        (f"Fuse (#6)\n\nghstack PR number: {OWN}/5 by\n@ann", [5, 6], "merge button"),
        ("Fuse (#6)\n\nPull Request resolved: #5", [5, 6], "merge button"),
        (
            f"Fuse (#90)\n\nSummary: Pull Request resolved: {OWN}/5\nX-link: {OTHER}/90{EXPORTED}",
            [5],
            "Phabricator",
        ),
        (f"Fuse (#5)\n\nX-link: {OTHER}/5", [], None),
        (f"Fuse (#5)\n\nPull Request resolved: {OTHER}/5", [], None),
        (f"Revert D1: Fuse (#5){EXPORTED}", [], "Phabricator"),
        ('Revert "Fuse (#5)"', [], None),
        ("Fix #5", [], None),
    ],
)
def test_what_a_commit_lands(message, lands, method):
    commit = parse_commit(message, NAMES)
    assert (commit.lands, commit.method) == (lands, method)


def test_the_merge_bots_revert():
    line = f"Reverted {OWN}/5 on behalf of https://github.com/sam due to it\nbroke"
    link = f"{OWN}/4#issuecomment-1"
    commit = parse_commit(f'Reapply "Fuse (#3)" (#5)\n\n{line} ([comment]({link}))', NAMES)
    revert = commit.revert
    assert (commit.lands, revert.numbers, revert.via) == ([], [5], 4)
    assert (revert.actor, revert.reason, revert.url) == ("sam", "it broke", link)


def test_a_reland_that_quotes_the_bots_revert_only_lands():
    line = f"Reverted {OWN}/5 on behalf of https://github.com/sam due to x"
    commit = parse_commit(f"Reland Fuse (#6)\n\n{line}\n\nPull Request resolved: {OWN}/6", NAMES)
    assert (commit.lands, commit.revert) == ([6], None)


def test_reverts_inside_a_squashed_pull_are_its_own_business():
    message = 'Fuse (#6)\n\n* Revert "lint (#5)"\n\nThis reverts commit abcdef1.'
    assert parse_commit(message, NAMES).revert is None


@pytest.mark.parametrize(
    ("body", "oids"),
    [
        ("This reverts commit abcdef1, reversing\nchanges made to abcdef2.", ["abcdef1"]),
        ("This reverts commits  abcdef1, abcdef2 and\nabcdef3.", ["abcdef1", "abcdef2", "abcdef3"]),
        ("Summary:\n- Revert abcdef1, which fused too much", ["abcdef1"]),
        ("We may have to revert abcdef1 too.", []),
    ],
)
def test_the_commits_that_a_revert_names(body, oids):
    assert parse_commit(f'Revert "Fuse"\n\n{body}', NAMES).revert.oids == oids


def test_a_title_that_github_cut_is_put_together_again():
    commit = parse_commit('Revert "Fuse the epi… (#6)\r\n\r\n…logues (#5)"\r\n', NAMES)
    assert (commit.lands, commit.revert.quoted_numbers) == ([6], [5])
    assert commit.revert.title == "Fuse the epilogues"
