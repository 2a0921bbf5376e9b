import re
from collections import Counter
from datetime import timedelta
from pathlib import Path
from typing import get_args

from django.utils import timezone

from stackviz.notify.models import Message
from stackviz.rules.answers import Blame, SinceReview
from stackviz.sources.demo import VIEWER
from stackviz.sources.demo.rounds import rounds
from stackviz.stacks import demo, renaming, repositories, store, trunk_state
from stackviz.stacks.models import Landing, TrunkCommit
from stackviz.stacks.rebuild import rebuild_due
from stackviz.stacks.turns import steps_of
from tests.factories import REPO, pull


def verdicts(repository):
    return Counter(repository.stacks.filter(open=True).values_list("verdict", flat=True))


def test_the_demo_shows_every_situation(db):
    repository = demo.load()
    stacks = [stack.answer for stack in repository.stacks.filter(open=True)]
    pulls = [each.answer for each in repository.pulls.all()]
    causes = [cause for each in pulls for cause in each.ci.causes]
    events = [event for each in pulls for event in each.events]
    reviewers = [reviewer for each in pulls for reviewer in each.reviewers]
    behind = [trunk_state.behind(repository, s.base_sha) for s in stacks if s.base_sha]

    assert 25 <= len(stacks) <= 35
    assert set(verdicts(repository)) == {"blocked", "ready", "landing", "waiting", "draft"}
    assert {blocker.kind for stack in stacks for blocker in stack.blockers} >= {
        *("ci_failure", "too_many_unrelated", "changes_requested", "conflict", "out_of_sync"),
        *("merge_failed", "reverted", "missing_label", "review", "ci_pending", "draft"),
    }
    assert {failure.category for each in pulls for failure in each.ci.failures} == {
        *("new", "consequence", "flaky", "broken_trunk", "unstable")
    }
    assert {each.order_source for each in pulls} >= {"git", "branch", "list"}
    assert {each.state for each in pulls} == {"open", "landed", "closed", "unknown"}
    assert {cause.trend for cause in causes} == {"new", "still", None}
    assert {cause.blame for cause in causes if cause.blocking} == set(get_args(Blame))
    assert {reviewer.since_review for reviewer in reviewers} == set(get_args(SinceReview))
    assert None not in behind
    red = TrunkCommit.objects.filter(ci_state="failing").values("oid")
    assert 3 <= repository.stacks.filter(open=True, base_sha__in=red).count() <= 5
    assert len(set(behind)) > 10
    assert {commit.ci_state for commit in TrunkCommit.objects.all()} == {"passing", "failing"}
    assert max(len(stack.pulls) for stack in stacks) == 41
    assert len(repository.pulls.get(number=47426).answer.ci.failures) == 19
    assert max(len(each.ci.failures) for each in pulls) == 150
    situations = {
        "landable under a blocker": any(s.landable and s.verdict == "blocked" for s in stacks),
        "fork": any(member.lane for stack in stacks for member in stack.pulls),
        "incident": any(stack.incidents for stack in stacks),
        "inherited": any(
            c.origin_certain and c.origin != p.number for p in pulls for c in p.ci.causes
        ),
        "fixed above": any(cause.blocking and cause.fixed_by for cause in causes),
        "fixed by a push": any(each.ci.fixed for each in pulls),
        "infrastructure": any(cause.infra for cause in causes),
        "logs": all(c.log and c.evidence for c in causes if c.blocking and not c.generic),
        "CI put off": any(each.ci.deferred for each in pulls),
        "checklist": any(p.revert_checklist and p.revert_checklist.jobs for p in pulls),
        "a team is asked": any(VIEWER in reviewer.members for reviewer in reviewers),
        "threads": any(member.open_threads for stack in stacks for member in stack.pulls),
        "reland as a new PR": any(each.reland_of for each in pulls),
        "reland as the same PR": any(event.reland for event in events),
        "ignored checks": any(e.kind == "merge_started" and e.checks for e in events),
    }
    assert [name for name, shown in situations.items() if not shown] == []

    revert = Landing.objects.filter(kind="reverted").order_by("-at", "pull__number").first()
    assert (timezone.now() - revert.at).days == 1
    assert len(revert.event.others) == 2
    assert revert.event.follow_up
    assert Message.objects.exists()


def test_the_viewer_has_a_step_of_each_kind(db):
    steps = {
        stack.answer.pulls[0].number: mine[0].kind
        for stack in demo.load().stacks.filter(open=True).exclude(verdict="draft")
        if (mine := steps_of(stack.answer, VIEWER))
    }
    assert steps == {
        **{47160: "fix", 47250: "fix", 47724: "land", 47862: "rebase", 47964: "rerun"},
        **{47796: "respond", 47550: "review", 47874: "review"},
    }


def test_the_manual_names_prs_that_exist(db):
    page = Path(__file__).parents[2] / "docs" / "demo.md"
    named = {int(number) for number in re.findall(r"#(4[0-9]{4})", page.read_text())}
    stored = set(demo.load().pulls.filter(state="open").values_list("number", flat=True))
    assert len(named) > 10
    assert named <= stored


def test_the_demo_is_dated_again_and_keeps_its_ids(db, time_machine):
    def state(repository):
        return (
            repository.pk,
            dict(repository.pulls.values_list("number", "stack")),
            {
                stack.pk: (stack.answer.summary, repository.synced_at - stack.since)
                for stack in repository.stacks.filter(open=True)
            },
            repository.stacks.count(),
            Message.objects.count(),
            Landing.objects.count(),
        )

    real = repositories.ensure(REPO)
    store.save_pulls(real, [pull(1)])
    first = demo.load()
    before = state(first)
    named = first.pulls.get(number=47162).stack
    renaming.rename(named, "Faster convolutions")
    first.refresh_from_db()

    time_machine.move_to(first.synced_at + demo.FRESH_FOR - timedelta(minutes=1))
    assert demo.load().version == first.version
    shown = verdicts(first)
    rebuild_due()
    assert verdicts(first) == shown

    store.save_pulls(first, [pull(7, title="From an older version's story")], quiet=True)
    time_machine.shift(timedelta(days=3))
    again = demo.load()
    assert again.synced_at > first.synced_at + timedelta(days=3)
    assert state(again) == before
    assert again.stacks.get(pk=named.pk).answer.title == "Faster convolutions"
    assert real.pulls.count() == 1


def test_no_round_knows_the_future():
    for at, pulls, trunk in rounds(timezone.now()):
        times = [each.commit.committed_at for each in trunk]
        for each in pulls:
            said = [*each.comments, *(c for thread in each.threads for c in thread.comments)]
            times += [each.updated_at, *(c.updated_at or c.created_at for c in said)]
        assert max(times) <= at
