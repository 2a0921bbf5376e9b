import pytest

from stackviz.formats.references import parse_references
from stackviz.formats.references.carried import landed_in

PULL = "https://github.com/Acme/Widgets/pull"


def read(title, body=""):
    return parse_references(title, body, {"acme/widgets"})


@pytest.mark.parametrize(
    ("title", "body", "original"),
    [
        ("[Reland] Fuse (#5)", "", 5),
        ('Reapply "Fuse (#5)"', "", 5),
        ("reland of [core] Fuse (#4)", "reland of #5", 5),
        ("Fuse", f"This is a re-land of {PULL}/5.", 5),
        ("Fuse", f"Relands [the first try]({PULL}/5)", 5),
        ("[reland] Fuse", "Original PR: acme/widgets#5", 5),
        ('Reland "Fuse"', "Reverts acme/widgets#6 and relands acme/widgets#5", 5),
        ('Revert "Revert "Fuse (#5)" (#6)"', "", 5),
        ("[Reland2] Fuse", "This PR relands the changes made in PR #5 .", 5),
        ("Reland fuse", "Third try. The original PR has the details: #5", 5),
        ("[Reland] Fuse", f"Really landing {PULL}/5 now", 5),
        ("Reland PR (5)", "", 5),
        ("Reland 54321", "", 54321),
        ('Revert "Revert "Fuse the epi…', '…logues (#5)" (#6)"\n\nIt works now.', 5),
        ("Reland 128", "", None),
        ("Fuse", "Relanding in #7.", None),
        ("[Reland] Fuse", "This is safe after landing #7.", None),
        ("[Reland] Fuse", "Reverts #6, and needs #7.", None),
        ('Revert "Reland Fuse (#5)"', "", None),
        ("[Reland] Fuse (#5)", "Reland of other/repo#5", None),
        ("Fuse", "To reland #5 we need this. Will reland in #7. Relanded as #8.", None),
        ("Fuse", "Stack from ghstack:\n\n• reland of #5 #9\n> Reland of #5", None),
        ("Fuse", "Original PR: #5", None),
    ],
)
def test_relands(title, body, original):
    assert read(title, body).reland_of == original


@pytest.mark.parametrize(
    ("title", "body", "targets"),
    [
        ('Revert "Fuse (#5)"', "", [5]),
        ('[hotfix] Back out "Fuse (#5)"', "", [5]),
        ("Revert D123: Fuse (#5)", "", [5]),
        ('Revert "Fuse (#4)"', "Reverts acme/widgets#5 & acme/widgets#6", [5, 6]),
        ("Revert\xa0#5 and #6 (they broke #7)", "", [5, 6]),
        ("Revert Android PRs #5, #6", "", [5, 6]),
        ("Revert 54321 v2", "", [54321]),
        ("Undo fusing", f"Manually revert {PULL}/5, as it breaks", [5]),
        (
            "Revert fusing",
            "This reverts the following commits:\r\n* #5 \r\n* #6\r\n\r\n* a",
            [5, 6],
        ),
        ('Revert "Fuse the epi…', '…logues (#5)"', [5]),
        ("Revert #5 #6 #7", "Too early", [5, 6, 7]),
        ("Revert #5/#6 + #7", "", [5, 6, 7]),
        ("Revert PR #5 and PR #6", "", [5, 6]),
        ("Reverted #5", "", [5]),
        ("chore(ci): revert #5", "", [5]),
        ("revert(core): feat: fuse (#5)", "", [5]),
        ("[Revert] Fuse (#5)", "", [5]),
        ("Revert “Fuse (#5)”", "", [5]),
        ("Revert 'Fuse (#5)'", "", [5]),
        ('Revert "Fuse (#5)" and "Split (#6)"', "", [5, 6]),
        ('Revert "Fix part of the cache (#5)"', "", [5]),
        ("Roll back pull request #5", "", [5]),
        ("Rollback of #5", "", [5]),
        ("Undo the changes from #5", "", [5]),
        ("Temporarily revert #5 to unblock the release", "", [5]),
        ("Revert fusing", "It is slow, so this change reverts #5.", [5]),
        ("Revert fusing", "reverts #5\nreverts #6", [5, 6]),
        ("Revert #5", "Reverts #6", [6, 5]),
        ("Unbreak the build", "This pull request reverts #5.", [5]),
        ("Revert two", "Revert these PRs to fix CI:\n- #5 Fuse, for #9\n- #6 Split", [5, 6]),
        ("Partially revert #5", "", []),
        ("Revert part of #5", "This reverts #5 for Windows.", []),
        ("Revert #5's change to the pin", "", []),
        ("Revert changes to setup.py from #5", "", []),
        ("Undo-stack: fix #5", "", []),
        ("Fuse", "We reverted #5 last week.", []),
        ("Revert 2024", "", []),
        ("Revert 65536 as the block size", "", []),
        ('Revert "Fuse (#5)"', "Reverts other/repo#5", []),
        ("Revert to the old pin, to fix #5", "", []),
        ("Fuse", "Revert #5 if this breaks.", []),
    ],
)
def test_reverts(title, body, targets):
    assert read(title, body).reverts == targets


def test_a_carried_pull_must_be_in_this_repository():
    assert read("Fuse", f"ghstack PR number: {PULL}/5 by @ann").carries == 5
    assert read("Fuse", "ghstack PR number: https://github.com/x/y/pull/5").carries is None


@pytest.mark.parametrize("text", ["D123", "[D123](https://x/D123/)", "\nhttps://phab.example/D123"])
def test_differential_revision(text):
    assert read("Fuse", f"Differential Revision: {text}").differential_revision == "D123"


@pytest.mark.parametrize(
    ("comment", "carrier"),
    [
        (f"✓ Commit merged in pull request [#5]({PULL}/5)", 5),
        ("commit MERGED in pull request #5", 5),
        ("Landed as part of #5", 5),
        ("Thanks! These changes were included in PR #5.", 5),
        (f"Closing, as this was merged via {PULL}/5", 5),
        ("Closing, merged manually in #5", 5),
        ("These commits went in with #5.", 5),
        ("This is already on main through #5", 5),
        ("It was merged into main in #5", 5),
        ("Cherry-picked into #5", 5),
        ("This will be merged in #5", None),
        ("This was not merged in #5", None),
        ("The helper that it needs was merged in #5", None),
        ("Superseded by #5", None),
        ("Merged in other/repo#5", None),
    ],
)
def test_a_comment_names_the_pull_that_took_the_change(comment, carrier):
    assert landed_in(comment, {"acme/widgets"}) == carrier
