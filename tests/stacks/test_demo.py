from collections import Counter
from datetime import timedelta

from django.utils import timezone

from stackviz.notify.models import Message
from stackviz.sources.demo import NAME, VIEWER
from stackviz.sources.demo.rounds import rounds
from stackviz.stacks import demo, repositories, store
from stackviz.stacks.models import Landing, Repository
from stackviz.stacks.rebuild import rebuild_due
from tests.factories import REPO, pull


def verdicts(repository):
    return Counter(repository.stacks.filter(open=True).values_list("verdict", flat=True))


def test_the_demo_shows_every_situation(db):
    repository = demo.load()
    stacks = [stack.answer for stack in repository.stacks.filter(open=True)]
    pulls = [each.answer for each in repository.pulls.all()]
    causes = [cause for each in pulls for cause in each.ci.causes]
    events = [event for each in pulls for event in each.events]

    assert 24 <= len(stacks) <= 30
    assert sum(stack.author == VIEWER for stack in stacks) == 5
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
    assert max(len(stack.pulls) for stack in stacks) == 41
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


def test_loading_again_changes_nothing_until_the_demo_is_stale(db, time_machine):
    real = repositories.ensure(REPO)
    store.save_pulls(real, [pull(1)])
    first = demo.load()
    before = verdicts(first)

    time_machine.move_to(first.synced_at + demo.FRESH_FOR - timedelta(minutes=1))
    assert (demo.load().pk, demo.load().version) == (first.pk, first.version)
    rebuild_due()
    assert verdicts(first) == before

    time_machine.shift(timedelta(days=3))
    assert verdicts(demo.load()) == before
    assert sorted(Repository.objects.values_list("name", flat=True)) == [REPO, NAME]
    assert real.pulls.count() == 1


def test_no_round_knows_the_future():
    for at, pulls, commits in rounds(timezone.now()):
        times = [commit.committed_at for commit in commits]
        for each in pulls:
            times += [each.updated_at, *(c.updated_at or c.created_at for c in each.comments)]
        assert max(times) <= at
