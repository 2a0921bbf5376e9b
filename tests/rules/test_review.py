import random
from collections import defaultdict

import pytest
from msgspec.structs import replace

from stackviz.formats.pr_status import parse_stage
from stackviz.rules.facts import Observations, RepositoryFacts
from stackviz.rules.judge import Judge
from stackviz.rules.parsing import read_facts
from stackviz.rules.review.changes import compare_heads
from stackviz.snapshot import FilePatch, Patch, ReviewEvent
from stackviz.stacks.merging import merge_snapshots
from stackviz.stacks.terms import terms_of
from tests.factories import REPO, at, comment, pull, review, sha
from tests.rules.judging import Outcome, judge


def steps(outcome):
    return [(action.kind, action.pull, action.actor) for action in outcome.stack.actions]


def test_everyone_who_must_act_has_a_step_from_the_bottom_up():
    outcome = judge(
        pull(1, [1, 2], reviews=[], review_requests=["bo", "cy"]),
        pull(2, [1, 2], reviews=[review("bo", "COMMENTED")], review_requests=["cy"]),
    )
    assert sorted(steps(outcome)) == [
        ("respond", 2, "ann"), ("review", 1, "bo"), ("review", 1, "cy"), ("review", 2, "cy"),
    ]  # fmt: skip
    assert [number for _, number, actor in steps(outcome) if actor == "cy"] == [1, 2]
    assert (outcome[1].attention, outcome[2].attention) == (["bo", "cy"], ["ann", "cy"])


def test_an_approval_settles_older_requests_and_not_newer_ones():
    events = [
        ReviewEvent(kind="requested", at=at(m), reviewer=r) for m, r in [(-5, "bo"), (5, "cy")]
    ]
    outcome = judge(pull(1, review_requests=["bo", "cy"], review_events=events))
    assert steps(outcome) == [("land", 1, "ann"), ("review", 1, "cy")]


def test_an_overruled_reviewer_has_no_turn_once_another_has_approved():
    dismissal = ReviewEvent(kind="dismissed", at=at(9), actor="lead", reviewer="bo")
    overruled = pull(
        1, reviews=[review("bo", "DISMISSED", -5), review()], review_events=[dismissal]
    )
    assert steps(judge(overruled)) == [("land", 1, "ann")]


def test_a_draft_is_nobodys_turn():
    outcome = judge(pull(1, draft=True, reviews=[], review_requests=["bo"]))
    assert outcome[1].attention == []
    assert not [term for term in terms_of(outcome.stack, [outcome[1]]) if term.startswith("turn:")]


def test_a_reviewer_of_the_stack_is_proposed_for_a_pr_without_one():
    outcome = judge(pull(1, [1, 2]), pull(2, [1, 2], reviews=[]))
    assert outcome.stack.actions[-1].command.endswith("/pull/2 --add-reviewer rev")


def test_a_file_without_requests_does_not_keep_one_that_a_review_ended():
    asked = pull(1, reviews=[], review_requests=["bo", "cy"])
    reviewed = pull(1, reviews=[review("bo", "COMMENTED", 5)], updated_at=at(5))
    assert merge_snapshots(asked, reviewed).review_requests == ["cy"]


def with_status(stage, **fields):
    body = f"<!-- drci-comment-start -->\n<!-- pr-status-start -->\n## PR Status: {stage}\n"
    status = replace(comment("pytorch-bot", f"{body}<!-- pr-status-end -->", 0), updated_at=at(10))
    return judge(pull(1, comments=[status], **fields))


@pytest.mark.parametrize(
    ("stage", "fields", "step"),
    [
        ("in progress", {"reviews": [], "review_requests": ["bo"]}, ("request_review", 1, "ann")),
        ("missing actionable issue", {"reviews": []}, ("respond", 1, "ann")),
        ("ready for maintainer review", {"reviews": []}, ("review", 1, None)),
        (
            "ready for maintainer review",
            {"reviews": [review("bo", "CHANGES_REQUESTED")], "pushed_at": at(5)},
            ("review", 1, "bo"),
        ),
        ("Needs additional approval", {"review_requests": ["bo"]}, ("review", 1, "bo")),
        ("Needs additional approval", {"reviews": [review(minutes=20)]}, ("land", 1, "ann")),
        ("Approved 🚀", {}, ("land", 1, "ann")),
    ],
)
def test_dr_cis_status_decides_where_it_speaks(stage, fields, step):
    assert steps(with_status(stage, **fields))[0] == step


def test_an_unknown_stage_says_nothing():
    assert parse_stage("## PR Status: in pre-review") is None


def follow_up(author, body="", **fields):
    branch = {"head_ref": "gh/ann/1/orig", "base_ref": "main"}
    return pull(9, author=author, body=body, reviews=[], **(branch | fields))


CARRIES = f"ghstack PR number: https://github.com/{REPO}/pull/1 by @ann"


@pytest.mark.parametrize(
    ("pulls", "owner"),
    [
        ([pull(1, state="MERGED", author="bo"), follow_up("pytorchbot", CARRIES)], "bo"),
        ([follow_up("acmemergebot", CARRIES)], "ann"),
        ([follow_up("lander", CARRIES, by_bot=True)], "ann"),
        ([pull(1, state="CLOSED"), follow_up("pytorchbot", head_ref="cherry-pick-1-by-x")], "ann"),
        ([pull(1, state="MERGED"), follow_up("cy", CARRIES)], "cy"),
        ([pull(1, state="MERGED"), follow_up("talbot", CARRIES, from_fork=True)], "talbot"),
    ],
)
def test_a_bots_follow_up_belongs_to_the_originals_author(pulls, owner):
    outcome = judge(*pulls)
    stack = next(stack for stack in outcome.stacks if stack.pulls[-1].number == 9)
    assert (stack.turn, stack.author) == (owner, owner)
    assert f"author:{owner}" in terms_of(stack, [outcome[9]])


def file(lines, blob):
    return {"a": FilePatch(lines=lines, blob=blob)}


@pytest.mark.parametrize(
    ("old", "new", "kind"),
    [
        ({"files": file("x", "1")}, {"files": file("x", "2")}, "rebased"),
        ({"files": file("x", "1")}, {"files": file("y", "2")}, "changed"),
        ({"files": file("x", "1")}, {"files": {}}, "changed"),
        ({"files": file("x", "1")}, {"files": file("x", "2"), "base_sha": "b1"}, "changed"),
        ({"files": file("x", "1")}, {"files": file("x", "1"), "base_sha": "b1"}, "same"),
        ({"files": file(None, "1")}, {"files": file(None, "1")}, "rebased"),
        ({"files": file(None, "1")}, {"files": file(None, "2")}, "unknown"),
        ({"files": file("x", "1"), "own_base": False}, {"files": file("y", "2")}, "unknown"),
        ({"files": None}, {"files": file("x", "1")}, "unknown"),
    ],
)
def test_two_patches_are_compared(old, new, kind):
    patches = [
        Patch(**{"head_sha": sha(1, 0), "base_sha": "b1"} | old),
        Patch(**{"head_sha": sha(1, 1), "base_sha": "b2"} | new),
    ]
    facts = read_facts(pull(1, patches=patches), {REPO})
    assert compare_heads(facts, sha(1, 0), sha(1, 1)).kind == kind


class Story:
    """Plays random moves on one PR, and keeps the true attention set as it goes, as Gerrit does."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.pull = pull(1, reviews=[], review_requests=[], review_events=[], pushed_at=at(-60))
        self.pull.review_decision = "REVIEW_REQUIRED"
        self.awaited, self.unanswered = {}, {}  # reviewer: since when
        self.minute = 0

    def move(self):
        self.minute += 1
        name = self.random.choice(["bo", "cy", "dee"])
        moves = [self.ask, self.review, self.reply, self.push, self.noise, self.remark]
        self.random.choice(moves)(name)
        self.pull.updated_at = at(self.minute)

    def ask(self, name):
        if name not in self.pull.review_requests:
            self.pull.review_requests.append(name)
            event = ReviewEvent(kind="requested", at=at(self.minute), reviewer=name)
            self.pull.review_events.append(event)
            self._hand_to(name)

    def review(self, name):
        state = self.random.choice(["COMMENTED", "CHANGES_REQUESTED"])
        self.pull.reviews.append(review(name, state, self.minute))
        self.pull.review_requests = [each for each in self.pull.review_requests if each != name]
        self._hand_back(name)

    def remark(self, name):
        if name in self.awaited or name in self.unanswered:
            self.pull.comments.append(comment(name, "One more thing.", self.minute))
            self._hand_back(name)

    def reply(self, name):
        self.pull.comments.append(comment("ann", "Done.", self.minute))
        for each in list(self.unanswered):
            self._hand_to(each)

    def push(self, name):
        self.pull.head_sha, self.pull.pushed_at = sha(1, self.minute), at(self.minute)
        for each in self.unanswered.keys() & self.pull.review_requests:
            self._hand_to(each)

    def noise(self, name):
        noises = [("ann", "@pytorchbot drci"), ("eve", "Nice."), ("codecov", "Covered.")]
        self.pull.comments.append(comment(*self.random.choice(noises), self.minute))

    def _hand_to(self, name):
        self.unanswered.pop(name, None)
        self.awaited[name] = at(self.minute)

    def _hand_back(self, name):
        self.awaited.pop(name, None)
        self.unanswered[name] = at(self.minute)


@pytest.mark.parametrize("with_events", [True, False])
def test_random_stories_give_the_true_turns_and_their_dates(with_events):
    repository = RepositoryFacts(REPO, f"https://github.com/{REPO}", "main")
    for seed in range(100):
        story, observations = Story(seed), defaultdict(Observations)
        for move in range(16):
            seen = story.pull if with_events else replace(story.pull, review_events=None)
            facts = {1: read_facts(seen, {REPO})}
            answer = Outcome(Judge(repository, facts, {}, observations, {}, at(60)).stacks())[1]
            awaited = {r.name: r.turn.since for r in answer.reviewers if r.is_awaited}
            unanswered = {r.name: r.turn.since for r in answer.reviewers if r.is_unanswered}
            assert (awaited, unanswered) == (story.awaited, story.unanswered), (seed, move)
            author = {"ann"} if unanswered or not awaited else set()
            assert set(answer.attention) == author | awaited.keys(), (seed, move)
            story.move()
