"""What can land, and by which command, from GitHub's answers to the stack's next step."""

import pytest

from tests.situations import builders
from tests.situations.builders import BOT, NAME, ago, failing, job, oid, pull, step

GREEN = job("unit")


def said(author, body, minutes):
    return {"author": {"login": author}, "body": body, "createdAt": ago(minutes)}


def refusal(reason):
    reply = said("pytorchmergebot", f"## Merge failed\n**Reason**: {reason}", 20)
    return [said("ann", "@pytorchbot merge", 21), reply]


def history(*messages):
    """Commits of main, oldest first."""
    found = builders.trunk(*[[]] * len(messages))
    for index, (commit, message) in enumerate(
        zip(found["commits"].values(), messages, strict=True)
    ):
        commit.update(message=message, committedDate=ago(300 - index))
    return found


@pytest.mark.parametrize(
    ("reason", "kind", "actor"),
    [
        ("PR 1 is out of sync with the corresponding revision abc", "out_of_sync", "ann"),
        (
            "Merge rule check failed for stacked PR #1:\n\n"
            "Approvers from one of the following sets are needed:\n- Core (bo)",
            "review",
            "bo",
        ),
    ],
)
def test_what_the_bot_holds_against_a_lower_pr_stops_that_pr(play, reason, kind, actor):
    lower = pull(1, GREEN, rows=[1, 2], reviewRequests=[{"login": "bo"}])
    row = play(step(lower, pull(2, GREEN, rows=[1, 2], comments=refusal(reason))))[1]
    assert [blocker.kind for blocker in row.answer.blockers] == [kind]
    assert (row.stack.answer.landable, row.stack.answer.actions[0].actor) == ([], actor)


@pytest.mark.parametrize(("minutes", "verdict"), [(1, "landing"), (30, "ready")])
def test_a_merge_is_not_offered_while_the_bot_may_still_answer(play, minutes, verdict):
    asked = pull(1, GREEN, rows=[1], comments=[said("ann", "@pytorchbot merge", minutes)])
    assert play(step(asked, files=BOT))[1].stack.verdict == verdict


@pytest.mark.parametrize(
    ("branch", "words"),
    [
        ("3.x", "merged into 3.x"),
        ("stable", "merged into stable"),
        ("next-engine", "1 commit that main does not have"),
    ],
)
def test_no_command_lands_a_stack_that_is_built_on_another_branch(play, branch, words):
    state = history("Start")
    orig = f"Change 1\n\nPull-Request: https://github.com/{NAME}/pull/1"
    state["commits"] |= {
        oid(branch): {"parents": [oid("main", 0)], "message": "Start it", "committedDate": ago(99)},
        oid("orig"): {"parents": [oid(branch)], "message": orig, "committedDate": ago(98)},
    }
    state["refs"] |= {branch: oid(branch), "gh/ann/1/orig": oid("orig")}
    answer = play(step(pull(1, GREEN, rows=[1]), files=BOT, **state))[1].stack.answer
    assert (answer.landable, answer.command) == ([], None)
    assert words in answer.summary


def test_the_merge_button_lands_on_a_maintenance_branch(play):
    answer = play(step(pull(1, GREEN, baseRefName="v3.1")))[1].stack.answer
    assert answer.landable == [1]
    assert "#1 merges into v3.1, not into the default branch." in answer.caveats


def test_lands_by_ghstack_outweigh_the_bots_files(play):
    closed = [pull(n, GREEN, rows=[n], state="CLOSED", closedAt=ago(290)) for n in (1, 2, 3)]
    lands = [f"Change {n}\n\nPull-Request: https://github.com/{NAME}/pull/{n}" for n in (1, 2, 3)]
    row = play(step(*closed, pull(4, GREEN, rows=[4]), files=BOT, **history(*lands)))[4]
    assert row.stack.answer.command.startswith("ghstack land ")


def test_the_bots_rebase_does_not_answer_a_revert(play):
    comments = [
        said("bo", '@pytorchbot revert -m "It broke the build" -c nosignal', 200),
        said("pytorchmergebot", "@ann your PR has been successfully reverted.", 199),
    ]
    rebase = said("pytorchmergebot", "Successfully rebased `gh/ann/1/orig` onto `main`", 59)
    row = play(
        step(pull(1, GREEN, rows=[1], comments=comments)),
        step(pull(1, GREEN, rows=[1], comments=[*comments, rebase], push=1)),
    )[1]
    assert (row.stack.answer.landable, row.answer.revert_checklist.since) == ([], "rebased")


@pytest.mark.parametrize(
    ("messages", "state"),
    [
        (["Rollup merge of #1 - ann:topic-1, r=rev\n\nChange 1"], "landed"),
        (["Change 1 (#1)", "Revert pull request 1"], "closed"),
        (["Change 1 (#1)", "Revert gh-1"], "closed"),
        (["Change 1 (#1)", 'Revert "Change 2" and "Change 1"'], "closed"),
        (["Change 1 (#1)", "Revert 2 PRs\n\n- #1\n- #2"], "closed"),
        (["Change 1 (#1)", "Revert 2 PRs\n\nThey break:\n- #1"], "landed"),
        (["Change 1 (#1)", 'Revert "Change 1 (#1)"', 'Reapply "Change 1 (#1)"'], "landed"),
        (["Change 1 (#1)", "⏪ Revert #1"], "closed"),
        (["Change 1 (#1)", "Repair the build by reverting #1"], "closed"),
        (["Change 1 (#1)", "Repair the build without reverting #1"], "landed"),
        (["Change 1 (#1)", "Revert the stack\n\nReverted:\n* #1\n* #2"], "closed"),
        (["Change 1 (#1)", f"Backed out changeset {oid('main', 0)[:12]}"], "closed"),
    ],
)
def test_other_tools_wordings_of_lands_and_reverts(play, messages, state):
    closed = pull(1, GREEN, state="CLOSED", closedAt=ago(300))
    assert play(step(closed, **history(*messages)))[1].state == state


@pytest.mark.parametrize("branch", ["backport-1-to-3.x", "mergify/bp/3.x/pr-1"])
def test_a_bots_backport_is_its_authors_to_fix(play, branch):
    original = pull(1, GREEN, state="MERGED", mergedAt=ago(90))
    backport = pull(2, failing("unit", "test_sum"), author="backportbot", headRefName=branch)
    assert play(step(original, backport))[2].stack.answer.actions[0].actor == "ann"


def test_a_workflow_that_ran_on_one_upper_pr_is_not_missed_on_another(play):
    docs = job("Docs / pages")
    rows = play(
        step(
            pull(1, GREEN, docs),
            pull(2, GREEN, baseRefName="topic-1"),
            pull(3, GREEN, docs, baseRefName="topic-2"),
        )
    )
    assert rows[2].answer.ci.state == "passing"


@pytest.mark.parametrize(
    ("required", "landable"),
    [
        ("Lint / check", []),
        ("CodeQL / Analyze", []),
        ("PR / dependency-review", []),
        ("Lint and test / linux", [1]),
    ],
)
def test_a_required_check_that_runs_no_code_lets_no_failure_through(play, required, landable):
    checks = job(required, isRequired=True), failing("nightly", "test_sum")
    row = play(step(pull(1, *checks, mergeStateStatus="UNSTABLE")))[1]
    assert row.stack.answer.landable == landable


def test_a_check_of_the_pr_itself_is_not_fixed_by_a_push(play):
    row = play(step(pull(1, GREEN, job("Legal / cla", "FAILURE"))))[1]
    assert row.stack.answer.actions[0].text == "See what Legal / cla needs on #1"
