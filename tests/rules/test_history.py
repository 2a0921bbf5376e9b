import pytest

from stackviz.rules.answers import Event
from stackviz.snapshot import StateChange
from tests.factories import REPO, at, comment, pull, sapling, stack
from tests.rules.judging import judge

BOT = "pytorchmergebot"
FAILED = "## Merge failed\n**Reason**: New commits were pushed while merging."
REVERTED = "@ann your PR has been successfully reverted."


def started(minutes, run=1):
    body = f"### Merge started\n[here](https://github.com/{REPO}/actions/runs/{run})"
    return comment(BOT, body, minutes)


def merge(minutes):
    return [comment("ann", "@pytorchbot merge", minutes), started(minutes + 1)]


def revert(minutes):
    return [
        comment("sam", '@pytorchbot revert -m "broke macOS" -c nosignal', minutes),
        comment(BOT, REVERTED, minutes + 2),
    ]


def commit(kind, minutes, **fields):
    return Event(kind=kind, at=at(minutes), sha=f"{minutes:07d}", **fields)


def test_every_source_of_one_land_and_one_revert_makes_one_event_each():
    snapshot = pull(
        1,
        labels=["Merged", "Reverted", "release notes: nn"],
        comments=[*merge(0), *revert(20), comment("sam", "See test_conv.", 25)],
        state_changes=[
            StateChange(kind="closed", at=at(11), actor=BOT, commit="0000010"),
            StateChange(kind="reopened", at=at(23), actor=BOT),
        ],
    )
    outcome = judge(snapshot, commits={1: [commit("landed", 10), commit("reverted", 21)]})
    land, undo = (e for e in outcome[1].events if e.kind in ("landed", "reverted"))
    assert (land.at, land.actor, land.inferred) == (at(10), "ann", False)
    assert (undo.actor, undo.revert_class, undo.reason) == ("sam", "nosignal", "broke macOS")
    assert undo.follow_up == "See test_conv."
    assert (outcome[1].state, outcome.kinds(1)) == ("open", ["reverted"])


def test_a_revert_implies_a_land_before_its_request():
    events = judge(pull(1, reviews=[], comments=revert(5)))[1].events
    assert [(e.kind, e.inferred) for e in events] == [
        ("landed", True), ("revert_requested", False), ("reverted", False),
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("after_revert", "story", "state"),
    [
        (merge(30), ["landed", "reverted", "landed"], "landed"),
        ([*merge(30), comment(BOT, FAILED, 35)], ["landed", "reverted"], "closed"),
        ([], ["landed", "reverted"], "closed"),
    ],
)
def test_both_labels_on_a_closed_pr_are_read_by_the_order_of_events(after_revert, story, state):
    comments = [*merge(0), *revert(20), *after_revert]
    outcome = judge(pull(1, state="CLOSED", labels=["merged", "Reverted"], comments=comments))
    assert (outcome.story(1), outcome[1].state) == (story, state)


def test_the_trunk_decides_whatever_github_says():
    assert judge(pull(1), commits={1: [commit("landed", 5)]})[1].state == "landed"


def test_a_command_is_no_outcome_and_only_the_bot_makes_bot_events():
    comments = [comment("ann", "@pytorchbot merge", 0), comment("eve", "### Merge started", 1)]
    outcome = judge(pull(1, comments=[*comments, comment("eve", REVERTED, 2)]))
    assert [e.kind for e in outcome[1].events if e.kind != "approved"] == ["merge_requested"]
    assert outcome.stack.verdict == "ready"


@pytest.mark.parametrize(("minutes", "verdict"), [(400, "landing"), (401, "ready")])
def test_a_merge_with_no_outcome_stops_landing_after_400_minutes(minutes, verdict):
    found = judge(pull(1, comments=merge(0)), now=at(minutes)).stack
    assert found.verdict == verdict
    assert found.look_again_at == (at(401) if verdict == "landing" else None)


def test_an_undated_merge_never_times_out():
    undated = pull(1, comments=[comment(BOT, "Merge started")])
    assert judge(undated, now=at(10**6)).stack.verdict == "landing"


@pytest.mark.parametrize(("run", "verdict"), [(1, "landing"), (2, "ready"), (7, "landing")])
def test_a_late_cancellation_ends_only_its_own_attempt(run, verdict):
    cancelled = f"The merge [job](https://github.com/{REPO}/actions/runs/{run}) was canceled."
    comments = [started(0, run=1), started(5, run=2), comment(BOT, cancelled, 6)]
    assert judge(pull(1, comments=comments)).stack.verdict == verdict


def test_a_lower_pr_stops_landing_when_the_merge_above_fails():
    lower = pull(
        1, [1, 2], comments=[comment(BOT, "Starting merge as part of PR stack under #2", 1)]
    )
    upper = pull(2, [1, 2], comments=[*merge(0), comment(BOT, FAILED, 9)])
    assert judge(lower, upper).stack.verdict == "blocked"


def test_a_pr_taken_along_gets_the_class_and_is_not_the_root():
    along = comment(BOT, "@ann your PR has been reverted as part of the stack under #1.", 21)
    outcome = judge(pull(1, [1, 2], comments=revert(20)), pull(2, [1, 2], comments=[along]))
    assert outcome[1].events[-1].others == [2]
    assert outcome[2].events[-1].revert_class == "nosignal"
    assert [member.tone for member in outcome.stack.pulls] == ["reverted", "inherited"]


@pytest.mark.parametrize(
    ("carrier_state", "state", "through"), [("OPEN", "closed", 2), ("MERGED", "landed", None)]
)
def test_merged_into_its_base_lands_only_through_the_follow_up(carrier_state, state, through):
    carrier = pull(
        2,
        body=f"ghstack PR number: https://github.com/{REPO}/pull/1",
        head_ref="gh/ann/1/orig",
        base_ref="main",
        state=carrier_state,
    )
    answer = judge(pull(1, state="MERGED"), carrier)[1]
    assert (answer.state, answer.landing_through) == (state, through)


def test_merged_into_an_open_prs_branch_is_not_landed():
    lower = pull(1, body="", head_ref="a", base_ref="main")
    upper = pull(2, body="", head_ref="b", base_ref="a", state="MERGED", merged_at=at(1))
    assert judge(lower, upper)[2].landing_through == 1


def test_a_merged_revert_pr_takes_its_target_off_the_trunk():
    merged = {"state": "MERGED", "base_ref": "main"}
    outcome = judge(
        pull(1, body="", head_ref="a", merged_at=at(1), **merged),
        pull(2, body=f"Reverts {REPO}#1", head_ref="b", merged_at=at(9), **merged),
    )
    assert (outcome[1].state, outcome.story(1)) == ("closed", ["landed", "reverted"])
    assert outcome[2].state == "landed"


@pytest.mark.parametrize("order", [1, -1])
def test_a_revert_pr_keeps_its_credit_when_it_is_soon_reverted_itself(order):
    def merged(number, author, body=""):
        fields = {"state": "MERGED", "base_ref": "main", "head_ref": f"b{number}"}
        return pull(number, author=author, body=body, merged_at=at(number), **fields)

    pulls = [merged(1, "ann"), merged(2, "sam", "Reverts #1"), merged(3, "ann", "Reverts #2")]
    on_trunk = Event(kind="reverted", at=at(2), via=2)
    outcome = judge(*pulls[::order], commits={1: [on_trunk]})
    assert outcome[1].events[-1].actor == "sam"
    lands = (next(e for e in outcome[n].events if e.kind == "landed") for n in (1, 2, 3))
    assert [land.reverts for land in lands] == [[], [1], []]


def test_a_reland_links_both_ways_and_invents_no_revert():
    outcome = judge(pull(1, state="CLOSED"), pull(2, body="Reland of #1"))
    assert (outcome[2].reland_of, outcome[1].relanded_as, outcome.story(1)) == (1, [2], [])


def test_revert_preview_takes_the_landed_and_strands_the_open():
    lands = {number: [commit("landed", 5)] for number in (1, 2, 3)}
    preview = judge(*stack(1, 2, 3, 4), commits=lands, merge_bot=True)[1].revert_preview
    assert (preview.takes, preview.strands) == ([3, 2], [4])
    assert "/pull/1 " in preview.command
    assert "@pytorchbot revert -m" in preview.command


def test_a_pr_left_on_the_trunk_above_a_reverted_one_is_flagged():
    commits = {1: [commit("landed", 5), commit("reverted", 9)], 2: [commit("landed", 5)]}
    assert judge(*stack(1, 2), commits=commits)[2].reverted_parent == 1


def test_a_pr_taken_along_is_the_root_once_the_other_is_pushed():
    along = comment(BOT, "@ann your PR has been reverted as part of the stack under #1.", 21)
    lower = pull(1, [1, 2], comments=revert(20), pushed_at=at(30))
    found = judge(lower, pull(2, [1, 2], comments=[along])).stack
    assert [(blocker.pull, blocker.kind) for blocker in found.blockers] == [(2, "reverted")]


@pytest.mark.parametrize(
    "close",
    [
        {"closed_at": at(9000)},
        {"state_changes": [StateChange(kind="closed", at=at(40), actor="ann")]},
    ],
)
def test_a_close_that_no_merge_explains_is_no_reland(close):
    comments = [*revert(20), *merge(30)]
    abandoned = pull(1, state="CLOSED", labels=["Merged", "Reverted"], comments=comments, **close)
    assert judge(abandoned)[1].state == "closed"


def test_two_reverts_imply_two_lands():
    assert judge(pull(1, comments=[*revert(0), *revert(30)])).story(1) == ["landed", "reverted"] * 2


def test_merged_into_a_branch_that_has_already_gone_is_not_landed():
    lower = pull(1, body="", head_ref="a", base_ref="main", state="MERGED", merged_at=at(1))
    upper = pull(2, body="", head_ref="b", base_ref="a", state="MERGED", merged_at=at(2))
    assert (
        judge(lower, upper).stack.summary == "#1 landed; #2 was merged but not seen on the trunk."
    )


def test_a_land_read_from_the_label_takes_its_place_by_date():
    late = comment("sam", "@pytorchbot revert -m why -c weird", 50)
    closed = pull(1, state="CLOSED", closed_at=at(5), labels=["Merged"], comments=[late])
    assert [e.kind for e in judge(closed)[1].events] == ["approved", "landed", "revert_requested"]


@pytest.mark.parametrize(
    ("replies", "state"),
    [
        (["PR #1 is closed, won't rebase"], "closed"),
        (["Merge started", "Can't merge closed PR #1"], "landed"),
        (
            ["Merge started", "Reverting PR 1 failed\nReason: Command git revert returned 1"],
            "landed",
        ),
    ],
)
def test_a_saved_page_can_show_a_close_or_a_land(replies, state):
    saved = pull(1, state=None, labels=None, comments=[comment(BOT, body) for body in replies])
    assert judge(saved)[1].state == state


def test_a_pr_neither_reverts_nor_relands_itself():
    answer = judge(pull(1, body="Reverts #1\nReland of #1", state="MERGED", base_ref="main"))[1]
    assert (answer.state, answer.reland_of) == ("landed", None)


def closed_with(remark, minutes=0):
    return pull(1, state="CLOSED", closed_at=at(0), comments=[comment(*remark, minutes)])


@pytest.mark.parametrize(
    ("lower", "carrier_state", "state"),
    [
        (closed_with(("ann", "Commit merged in pull request #2")), "MERGED", "landed"),
        (closed_with(("ann", "Commit merged in pull request #2")), "CLOSED", "closed"),
        (closed_with(("passer-by", "Merged in #2")), "MERGED", "closed"),
        (closed_with(("ann", "Included in #2"), minutes=-600), "MERGED", "closed"),
    ],
)
def test_a_closed_pr_lands_inside_the_pr_that_its_closing_remark_names(lower, carrier_state, state):
    carrier = pull(2, body="", head_ref="two", base_ref="main", state=carrier_state)
    assert judge(lower, carrier)[1].state == state


@pytest.mark.parametrize(("closed_at", "state"), [(at(5), "landed"), (at(-5), "closed")])
def test_merging_an_upper_sapling_pr_lands_those_closed_after_it(closed_at, state):
    lower = sapling(1, [1, 2], state="CLOSED", closed_at=closed_at)
    assert judge(lower, sapling(2, [1, 2], state="MERGED", merged_at=at(0)))[1].state == state
