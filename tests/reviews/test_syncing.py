"""From what happens on GitHub to the stored answers."""

from datetime import datetime, timedelta

from stackviz.stacks import reviews, search
from stackviz.stacks.models import Stack
from tests.fake_github import check
from tests.fake_github.reviewing import Reviewing
from tests.sync.helpers import pull, stored, sweep_after, sync


def steps(number=1):
    return [(step.kind, step.pull, step.actor) for step in pull(number).stack.answer.actions]


def found(text):
    return search.stacks([stored()], search.parse(text)).count()


def last_change(one):
    return datetime.fromisoformat(one.pull["updatedAt"])


def test_a_team_and_its_members_have_the_turn(github, one):
    github.teams["example/ovens"] = ["ann", "bo", "Cy"]
    one.ask("example/ovens", code_owner=True)
    sync()

    (team,) = pull(1).answer.reviewers
    assert (team.name, team.code_owner, team.members) == ("example/ovens", True, ["Cy", "bo"])
    assert pull(1).answer.attention == ["example/ovens"]
    assert [found(f"turn:{name}") for name in ("example/ovens", "cy", "ann")] == [1, 1, 0]
    assert reviews.review_queue(pull(1).stack.answer, "cy").start == 1


def test_a_team_that_is_first_asked_later_is_read_at_once(github, one):
    github.teams["example/ovens"] = ["bo"]
    sync()
    one.ask("example/ovens")
    sweep_after(60)
    assert stored().approver_teams == {"example/ovens": ["bo"]}


def test_without_read_org_a_team_is_still_waited_for(github, one):
    github.refused["TeamSlug"] = "scope"
    one.ask("example/ovens")
    sync()
    assert steps() == [("review", 1, None)]


def test_apps_are_not_reviewers(one):
    one.pull["reviewRequests"].append({"__typename": "Bot", "login": "reader"})
    one.review("reader", "COMMENTED", "A summary.")
    one.pull["reviews"][-1]["author"]["__typename"] = "Bot"
    sync()
    assert steps() == [("request_review", 1, "ann")]
    assert reviews.discussion(pull(1)).comments == []


def test_an_old_draft_waits_from_when_it_was_marked_ready(repo, one):
    one.pull["isDraft"] = True
    one.ask("bo")
    repo.clock += timedelta(days=1)
    one.mark_ready()
    ready_at = last_change(one)
    repo.comment(1, "passer-by", "Nice.")
    sync()
    assert (pull(1).stack.waits_on, pull(1).stack.since) == ("review", ready_at)


def test_a_turn_that_passes_there_and_back_between_syncs_restarts_the_wait(one):
    one.ask("bo")
    sync()
    one.review("bo", "COMMENTED", "Why?")
    one.ask("bo")
    sync()
    assert (steps(), pull(1).stack.since) == ([("review", 1, "bo")], last_change(one))


def test_broken_code_waits_on_its_author_from_when_the_job_failed(repo, one):
    repo.clock += timedelta(days=1)
    failed_at = repo.tick()
    repo.set_checks(1, [check("pull / test", "FAILURE", completedAt=failed_at)])
    sync()
    stack = pull(1).stack
    assert (stack.waits_on, stack.since) == ("author", datetime.fromisoformat(failed_at))


def test_a_reply_in_a_thread_answers_only_that_thread(one):
    first = one.start_thread("bo", "Why?")
    one.start_thread("cy", "And this?")
    one.reply(first, "ann", "Because.")
    sync()
    assert steps() == [("respond", 1, "ann"), ("review", 1, "bo")]
    assert pull(1).stack.answer.next_step == "Answer cy's review of #1"


def test_a_thread_that_is_resolved_in_silence_is_noticed(github, one):
    thread = one.start_thread("bo", "Why?")
    sync()
    sweep_after(86400)
    assert github.operations.count("ThreadComments") == 1
    thread["isResolved"] = True
    sweep_after(86400)
    assert pull(1).stack.answer.pulls[0].open_threads == 0


def test_the_discussion_holds_what_people_wrote(repo):
    repo.open_stack([1])
    repo.edit(1, files=[{"path": "a.py"}], additions=7, deletions=2)
    one = Reviewing(repo, 1)
    one.start_thread("bo", "Why?", line=3)
    one.start_thread("bo", "A typo.")["isResolved"] = True
    one.review("bo", "CHANGES_REQUESTED", "Needs a test.")
    repo.comment(1, "ann", "@pytorchbot rebase")
    repo.comment(1, "pytorchmergebot", "Rebased.")
    repo.comment(1, "ann", "Added one.")
    sync()

    shown = reviews.discussion(pull(1))
    assert (shown.description, shown.files) == ("About the change.", ["a.py"])
    assert [(t.line, t.comments[0].body) for t in shown.threads] == [(3, "Why?")]
    assert [comment.body for comment in shown.comments] == ["Needs a test.", "Added one."]
    assert (pull(1).answer.additions, pull(1).answer.deletions) == (7, 2)

    version = pull(1).stack.version
    repo.edit(1, body=one.pull["body"] + " More.")
    sync()
    assert pull(1).stack.version > version


def test_review_load_counts_what_each_person_owes(repo):
    repo.open_stack([1, 2])
    repo.open_stack([3], author="dee")
    for number, name in [(1, "bo"), (2, "bo"), (3, "Bo"), (3, "cy"), (2, "eve")]:
        Reviewing(repo, number).ask(name)
    Reviewing(repo, 2).review("eve", "COMMENTED", "Why?")
    sync()
    load = reviews.review_load(Stack.objects.all())
    assert [(each.reviewer, each.pulls, each.stacks) for each in load] == [
        ("bo", 3, 2),
        ("cy", 1, 1),
    ]
