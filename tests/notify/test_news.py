"""What is said, and what is not."""

from datetime import timedelta

import pytest
from django.db import transaction

from stackviz.notify.models import StackNews
from stackviz.snapshot import Incident
from stackviz.sources.demo import text
from stackviz.stacks import rebuild, repositories, store
from tests.factories import REPO, checks, review, sha
from tests.notify.story import CONV, JOB, POOL, failing, running

FIVE = (1, 2, 3, 4, 5)


@pytest.fixture
def broken(story):
    story.open(*FIVE)
    story.change(2, 3, 4, 5, checks=failing())
    assert story.events() == ["blocked"]
    return story


def test_one_message_names_the_root_the_cause_the_wait_and_the_step(story):
    story.open(*FIVE)
    for number in (5, 3, 2, 4):
        story.change(number, checks=failing())
    [notice] = story.notices()
    headline, blame, *rest = notice.lines
    assert headline == f"#2 fails CI: {CONV}."
    assert blame.startswith("Caused by this PR. The job passes on #1.")
    assert notice.command.startswith("ghstack checkout ")
    assert rest == [
        "3 PRs above #2 wait.",
        "Next: Fix #2 and push again (ann).",
    ]
    assert notice.path == f"/{REPO}/pull/2"


def test_news_waits_for_the_settling_delay(story):
    story.open(1)
    story.change(1, checks=failing())
    assert story.events(after=119) == []
    assert story.events(after=1) == ["blocked"]


def test_an_unrelated_change_does_not_restart_the_delay(story):
    story.open(1)
    story.change(1, checks=failing())
    assert story.events(after=100) == []
    story.change(1, labels=["module: nn"])
    assert story.events(after=20) == ["blocked"]


def test_a_stack_that_never_rests_is_still_announced(story):
    story.open(1)
    heard = []
    for attempt in range(7):
        story.change(1, checks=failing(f"test/test_a.py::test_{attempt}"))
        heard += story.events(after=100)
    assert heard[:1] == ["blocked"]


def test_what_undoes_itself_is_dropped(story):
    story.open(1)
    story.change(1, checks=failing())
    story.change(1, checks=checks())
    assert story.events() == []


def test_news_is_written_in_the_verdicts_transaction(story):
    story.open(1)
    with transaction.atomic():
        story.change(1, checks=failing())
        assert StackNews.objects.get().due_at
        transaction.set_rollback(True)
    assert story.events() == []


@pytest.mark.parametrize("order", [(2, 3, 4, 5), (5, 4, 3, 2)])
def test_a_push_that_fails_the_same_way_says_nothing(broken, order):
    broken.push(2, 3, 4, 5, revision=1, checks=checks(passed=[]))
    assert broken.events() == []
    broken.change(2, 3, 4, 5, checks=running())
    assert broken.events() == []
    for number in order:
        broken.change(number, checks=failing())
        assert broken.events() == []


def test_a_new_root_cause_notifies(broken):
    broken.push(2, 3, 4, 5, revision=1)
    broken.change(2, 3, 4, 5, checks=failing(POOL))
    [notice] = broken.notices()
    assert (notice.event, notice.headline) == ("blocked", f"#2 fails CI: {POOL}.")


def test_the_same_error_is_news_once_the_blamed_pr_passes(broken):
    broken.push(2, 3, 4, 5, revision=1)
    broken.change(2, 3, checks=checks())
    broken.change(4, 5, checks=failing())
    [notice] = broken.notices()
    assert (notice.event, notice.pull) == ("blocked", 4)


def test_an_error_line_that_arrives_late_is_no_new_cause(story):
    story.open(1)
    story.change(1, checks=failing(None))
    assert story.events() == ["blocked"]
    story.change(1, checks=failing())
    assert story.events() == []
    for revision, excerpt, expected in [(1, CONV, []), (2, POOL, ["blocked"])]:
        story.push(1, revision=revision)
        story.change(1, checks=failing(None))
        assert story.events() == []
        story.change(1, checks=failing(excerpt))
        assert story.events() == expected


def test_a_fix_unblocks_once_and_the_same_failure_is_then_news_again(broken):
    broken.push(2, 3, 4, 5, revision=1)
    broken.change(2, checks=checks())
    [notice] = broken.notices()
    assert (notice.event, notice.headline) == ("unblocked", "#2 no longer blocks the stack.")
    broken.change(3, 4, 5, checks=checks())
    assert broken.events() == []
    broken.push(2, revision=2, checks=failing())
    assert broken.events() == ["blocked"]


def test_mending_one_of_two_blockers_is_not_unblocked(broken):
    broken.change(4, reviews=[review(state="CHANGES_REQUESTED")])
    assert broken.events() == ["blocked"]
    broken.push(2, 3, 4, 5, revision=1, checks=checks())
    assert broken.events() == []
    broken.change(4, reviews=[])
    assert broken.events() == ["unblocked"]


def test_a_fix_that_makes_it_landable_is_one_message(broken):
    broken.push(2, 3, 4, 5, revision=1, checks=checks())
    broken.approve(*FIVE)
    [notice] = broken.notices()
    assert notice.events == ["ready", "unblocked"]
    assert notice.command.startswith("ghstack land ") and notice.command.endswith("/pull/5")


def test_ready_goes_out_whatever_the_verdict_once_for_each_head(broken):
    broken.approve(1)
    [notice] = broken.notices()
    assert (notice.event, notice.headline) == ("ready", "#1 can land.")
    broken.change(1, checks=running())
    assert broken.events() == []
    broken.change(1, checks=checks())
    assert broken.events() == []
    broken.push(1, revision=1, checks=checks())
    assert broken.events() == ["ready"]


def test_an_unjudged_failure_says_nothing_yet(story):
    story.open(1)
    report = text.drci_comment(REPO, 1, sha(1), [], 1, [])
    failed = checks(failed={JOB: CONV}, finished_at=story.repository.synced_at)
    story.say(1, "pytorch-bot", report, checks=failed)
    assert story.events(after=600) == []
    story.clock.shift(900)
    rebuild.rebuild_due()
    assert story.events() == ["blocked"]


def test_a_flaky_job_says_nothing(story):
    story.open(1)
    report = text.drci_comment(REPO, 1, sha(1), [text.Fail(JOB, CONV, "flaky")], 0, [])
    story.say(1, "pytorch-bot", report, checks=failing())
    assert story.events(after=3600) == []


def test_a_draft_is_silent_until_it_is_marked_ready(story):
    story.open(1, draft=True)
    story.change(1, checks=failing())
    assert story.events() == []
    story.change(1, draft=False)
    assert story.events() == ["blocked"]
    for draft in (True, False):
        story.change(1, draft=draft)
        assert story.events() == []


def test_a_quiet_rebuild_only_moves_the_baseline(story):
    story.open(1, checks=failing())
    story.change(1, title="Renamed")
    assert story.events() == []
    story.push(1, revision=1, checks=checks())
    assert story.events() == ["unblocked"]


def test_a_quiet_rebuild_keeps_news_that_is_settling(story):
    story.open(1)
    story.change(1, checks=failing())
    story.change(1, title="Renamed", quiet=True)
    store.rederive(story.repository)
    assert story.events() == ["blocked"]


def test_a_repository_that_is_only_imported_makes_no_news(story):
    repositories.update(story.repository, followed=False)
    story.open(1, checks=failing(), quiet=False)
    assert story.events() == []


def test_each_failed_merge_is_one_message_and_no_blocked(story):
    story.open(1, reviews=[review()])
    failure = text.merge_failed([f"[{JOB}](https://example.com/job)"])
    for _ in range(2):
        story.say(1, "pytorchmergebot", text.merge_started())
        assert story.events() == []
        story.say(1, "pytorchmergebot", failure, checks=running())
        assert story.events() == ["merge_failed"]
        story.change(1, checks=failing())
        assert story.events() == []


def test_five_lands_in_several_transactions_are_one_message(story):
    story.open(*FIVE, reviews=[review()])
    for number in FIVE:
        story.land(number)
        assert story.events(after=50) == []
    [notice] = story.notices()
    assert (notice.event, notice.headline) == ("landed", "5 PRs, up to #5, landed.")


def test_a_revert_is_one_message_and_a_restart_does_not_unblock_it(story):
    story.open(1, 2, reviews=[review()])
    story.land(1)
    story.land(2)
    assert story.events() == ["landed"]
    story.revert(2)
    story.revert(1)
    [notice] = story.notices()
    assert notice.events == ["reverted"]
    assert notice.lines[:2] == ["#1 was reverted by sam: broke macOS.", "#2 went with it."]
    story.push(1, 2, revision=1)
    assert story.events() == []
    story.change(1, 2, checks=checks())
    assert story.events() == ["ready"]


def test_backfilled_history_says_nothing(story):
    story.open(1, state="CLOSED", state_changes=[], created_at=None)
    story.land(1, ago=timedelta(days=5))
    assert story.stack(1).verdict == "landed"
    assert story.events() == []
    story.revert(1, ago=timedelta(days=4), reopen=False)
    assert story.stack(1).verdict == "closed"
    assert story.events() == []


@pytest.mark.parametrize(("days_ago", "expected"), [(3, []), (0.25, ["landed"])])
def test_after_a_week_asleep_only_the_last_day_is_news(story, days_ago, expected):
    story.open(1)
    story.clock.shift(timedelta(days=7))
    story.land(1, ago=timedelta(days=days_ago))
    assert story.events() == expected


def test_joins_and_splits_repeat_nothing(story):
    story.open(1, 2, reviews=[review()])
    story.open(3, 4)
    story.change(3, 4, checks=failing())
    assert story.events() == ["blocked"]
    story.relist(1, 2, 3, 4)
    assert story.stack(1) == story.stack(4)
    assert story.events() == []
    story.relist(3, 4)
    story.relist(1, 2)
    assert story.stack(1) != story.stack(4)
    assert story.events() == []


def test_a_join_keeps_news_that_is_settling(story):
    story.open(1, 2)
    story.open(3)
    story.change(3, checks=failing())
    story.relist(1, 2, 3)
    assert story.events() == ["blocked"]


def test_an_incident_over_fifty_stacks_is_one_message_and_so_is_its_end(story):
    for number in range(1, 51):
        story.open(number)
    sev = Incident(title="Runners are down", blocking=True)
    for _ in range(2):
        story.incidents(sev)
        [notice] = story.notices()
        assert (notice.event, notice.title) == ("blocked", "Runners are down")
        assert "50 stacks" in notice.headline
        story.open(60, quiet=False)
        assert story.events() == []
        story.incidents()
        assert story.events() == ["unblocked"]
        story.change(60, state="CLOSED")


def test_an_incident_does_not_hide_a_real_failure(story):
    story.open(1)
    story.open(2)
    story.incidents(Incident(title="Runners are down", blocking=True))
    story.change(2, checks=failing())
    assert sorted(notice.title for notice in story.notices()) == ["Change 2", "Runners are down"]


def test_a_stack_that_is_already_merging_is_unblocked_and_not_told_to_merge(broken):
    broken.push(*FIVE, revision=1, checks=checks())
    broken.approve(*FIVE)
    broken.say(5, "ann", "@pytorchbot merge")
    broken.say(5, "pytorchmergebot", text.merge_started())
    assert broken.stack(5).verdict == "landing"
    [notice] = broken.notices()
    assert notice.events == ["unblocked"]
    assert [action.kind for action in notice.actions] == ["wait"]
