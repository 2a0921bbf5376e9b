"""The merge bot's gates, its failures, and what it cannot land at all."""

import pytest

from stackviz.formats.merge_rules import MergeRule
from stackviz.snapshot import OrigCommit, Review
from tests.factories import PASSING, ancestry, at, checks, comment, pull, review, sha
from tests.rules.judging import judge

BOT, GREENLIGHT = "pytorchmergebot", "pytorchgreenlight"
DOCKER = {"files": [".ci/docker/build.sh"]}
GIT_CONFLICT = """Command `git -C /work cherry-pick -x 9f9f9f9` returned non-zero exit code 1
```
Auto-merging torch/a.py
CONFLICT (content): Merge conflict in torch/a.py
CONFLICT (modify/delete): docs/b.md deleted in HEAD and modified in 9f9f9f9 (Change).
error: could not apply 9f9f9f9... Change
```"""


def failed(reason, minutes=5):
    return comment(BOT, f"## Merge failed\n**Reason**: {reason}\n\n<details>", minutes)


def started(login, minutes):
    return [comment(login, "@pytorchbot merge", minutes), comment(BOT, "Merge started", minutes)]


def by_bot(*pulls, **repository):
    return judge(*pulls, merge_bot=True, **repository)


@pytest.mark.parametrize(
    ("fields", "verdict", "step"),
    [
        ({}, "blocked", "label"),
        ({"labels": ["topic: not user facing", "ciflow/docker"]}, "waiting", "wait"),
        ({"checks": checks(running=["docker-builds / build"])}, "waiting", "wait"),
        ({"checks": checks(passed=[*PASSING, "docker-builds / build"])}, "ready", "land"),
    ],
)
def test_new_docker_images_must_be_built_first_also_under_the_merged_pull(fields, verdict, step):
    stack = by_bot(pull(1, [1, 2], **DOCKER, **fields), pull(2, [1, 2])).stack
    assert (stack.verdict, stack.actions[0].kind) == (verdict, step)
    assert (stack.actions[0].command or "").endswith("""label "ciflow/docker"'""") == (
        step == "label"
    )


@pytest.mark.parametrize(
    ("judged", "others", "landable"),
    [(sha(1), [], [1]), (sha(1, 7), [], []), (sha(1, 7), ["rev"], [1]), (sha(1, 7), ["bo"], [])],
)
def test_greenlight_alone_must_have_approved_the_current_head(judged, others, landable):
    rule = MergeRule(name="all", patterns=["*"], approved_by=["rev", GREENLIGHT])
    reviews = [Review(author=GREENLIGHT, state="APPROVED", commit=judged), *map(review, others)]
    assert by_bot(pull(1, reviews=reviews), merge_rules=[rule]).stack.landable == landable


def test_a_merge_that_waits_for_greenlight_says_so():
    waiting = comment(BOT, f"This merge is waiting for `{GREENLIGHT}` to review it.", 2)
    stack = by_bot(pull(1, comments=[*started("ann", 1), waiting])).stack
    assert stack.summary == "#1 is being merged at ann's request, and waits for greenlight."


@pytest.mark.parametrize(
    "said", [failed(GIT_CONFLICT), comment(BOT, f"Rebase failed due to {GIT_CONFLICT}", 5)]
)
def test_a_conflict_names_its_files_until_the_next_push(said):
    stack = by_bot(pull(1, comments=[said])).stack
    assert "a conflict in torch/a.py and docs/b.md" in stack.summary
    assert [(step.kind, step.command.split()[:2]) for step in stack.actions] == [
        ("rebase", ["ghstack", "checkout"])
    ]
    assert by_bot(pull(1, comments=[said], pushed_at=at(6))).stack.landable == [1]


@pytest.mark.parametrize(
    "later", ["Successfully rebased `gh/ann/1/orig` onto `main`", "Rebase failed due to a timeout"]
)
def test_only_the_latest_rebase_counts(later):
    comments = [comment(BOT, f"Rebase failed due to {GIT_CONFLICT}", 5), comment(BOT, later, 6)]
    assert by_bot(pull(1, comments=comments)).stack.landable == [1]


@pytest.mark.parametrize(
    ("reason", "lower", "upper", "step"),
    [
        (
            "PR #1 has not been reviewed yet",
            {"reviews": [], "review_requests": ["bo"]},
            {},
            ("review", 1, "bo"),
        ),
        (
            "Approvers from one of the following sets are needed",
            {},
            {},
            ("request_review", 2, "ann"),
        ),
        ("This PR needs a `release notes:` label", {}, {"labels": []}, ("label", 2, "ann")),
        ("PR 1 is out of sync with the corresponding revision", {}, {}, ("resubmit", 1, "ann")),
        ("This PR changes files under .ci/docker/, but", {}, {}, ("label", 2, "ann")),
        ("Greenlight did not answer after 60 minutes", {}, {}, ("request_review", 2, "ann")),
        (
            "1 jobs have failed, first few of them are: trunk / mac",
            {},
            {"checks": checks(running=["trunk / mac"])},
            ("wait", 2, None),
        ),
    ],
)
def test_a_failed_merge_leads_to_the_step_that_its_reason_calls_for(reason, lower, upper, step):
    pulls = pull(1, [1, 2], **lower), pull(2, [1, 2], comments=[failed(reason)], **upper)
    first = by_bot(*pulls).stack.actions[0]
    assert (first.kind, first.pull, first.actor) == step


def test_two_merges_are_both_named_and_neither_is_offered():
    along = comment(BOT, "Starting merge as part of PR stack under #2", 3)
    rows = [1, 2, 3]
    stack = by_bot(
        pull(1, rows, comments=[*started("ada", 1), along]),
        pull(2, rows, comments=started("ben", 3)),
        pull(3, rows, reviews=[], review_requests=["cy"]),
    ).stack
    assert stack.summary == (
        "#1 is being merged at ada's request; "
        "#2 is being merged with the PR under it at ben's request."
    )
    assert stack.landable == []
    assert [(step.kind, step.pull) for step in stack.actions] == [("wait", 1), ("review", 3)]


@pytest.mark.parametrize("merge_bot", [True, False])
def test_a_ghstack_pull_for_a_release_branch_gets_no_command(merge_bot):
    commits = ancestry(1)
    commits.trunk = "release/2.9"
    stack = judge(pull(1, ancestry=commits, labels=[]), merge_bot=merge_bot).stack
    assert (stack.verdict, stack.landable, stack.command) == ("waiting", [], None)
    assert "release/2.9" in stack.summary


def test_the_bot_takes_no_plain_pull_for_a_release_branch_either():
    stack = by_bot(pull(1, body="", head_ref="pick", base_ref="release/2.9")).stack
    assert [step.command for step in stack.actions] == [None]


@pytest.mark.parametrize(
    ("tree", "message", "landable"),
    [
        ("other", "Apply suggestions", []),
        ("tree-1", "Empty", [1]),
        ("other", "[ghstack-poisoned]", [1]),
    ],
)
def test_an_edit_on_github_would_be_lost(tree, message, landable):
    head = OrigCommit(oid=sha(1), tree=tree, message=message)
    assert by_bot(pull(1, ancestry=ancestry(1), head_commit=head)).stack.landable == landable


def test_a_refusal_that_stackviz_could_not_foresee_is_said():
    refused = comment(BOT, "This PR updates submodules third_party/x", 2)
    stack = by_bot(pull(1, comments=[comment("ann", "@pytorchbot merge", 1), refused])).stack
    assert any("refused the last command on #1: “This PR updates" in c for c in stack.caveats)


@pytest.mark.parametrize(("commit", "landable"), [(1, []), (2, [1])])
def test_a_conflict_belongs_to_the_pull_whose_commit_did_not_apply(commit, landable):
    said = failed(GIT_CONFLICT.replace("9f9f9f9", sha(commit, 99)))
    pulls = pull(1, ancestry=ancestry(1)), pull(2, ancestry=ancestry(1, 2), comments=[said])
    stack = by_bot(*pulls).stack
    assert stack.landable == landable
    assert [(step.kind, step.pull) for step in stack.actions if step.kind != "land"] == [
        ("rebase", commit)
    ]
