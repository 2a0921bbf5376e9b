"""Whose turn it is, from reviews, requests, comments and pushes alone: no event dates anything."""

from datetime import UTC, datetime, timedelta

import pytest

from tests.fake_github.snapshots import stamp
from tests.situations.expectations import check_expectations
from tests.situations.replay import replay

START = datetime(2027, 1, 4, 9, tzinfo=UTC)
PASSING = {"__typename": "CheckRun", "name": "unit", "status": "COMPLETED", "conclusion": "SUCCESS"}
STATES = {"objects": "CHANGES_REQUESTED", "reviews": "COMMENTED", "approves": "APPROVED"}


def states_after(story):
    """The PR after each sentence, such as "ann asks bo" or "bo says Why?"."""
    pull = {
        "number": 1, "title": "Change", "state": "OPEN", "isDraft": False, "body": "",
        "author": {"login": "ann"}, "headRefName": "topic", "baseRefName": "main",
        "headRefOid": "0a" * 20, "createdAt": stamp(START), "reviewDecision": "REVIEW_REQUIRED",
        "reviews": [], "comments": [], "reviewRequests": [], "statusCheckRollup": [PASSING],
    }  # fmt: skip
    for index, sentence in enumerate(story.split("; "), 1):
        who, verb, *rest = sentence.split(" ", 2)
        at, author = stamp(START + timedelta(minutes=10 * index)), {"login": who}
        said = {"author": author, "body": "".join(rest), "authorAssociation": "MEMBER"}
        pull = pull | {"updatedAt": at}
        if verb == "asks":
            asked = {"slug": rest[0]} if "/" in rest[0] else {"login": rest[0]}
            pull["reviewRequests"] = [*pull["reviewRequests"], asked]
        elif verb == "pushes":
            pull["headRefOid"] = f"{index:02x}" * 20
        elif verb == "says":
            pull["comments"] = [*pull["comments"], said | {"createdAt": at}]
        elif verb == "dismisses":
            pull["reviews"] = [review | {"state": "DISMISSED"} for review in pull["reviews"]]
        else:
            pull["reviews"] = [*pull["reviews"], said | {"state": STATES[verb], "submittedAt": at}]
            pull["reviewRequests"] = [each for each in pull["reviewRequests"] if each != author]
        yield pull


STORIES = {
    "ann asks bo": ("bo", "review"),
    "ann asks example/ovens": ("example/ovens", "review"),
    "ann asks example/ovens; ann asks bo": ("bo", "review"),
    "bo objects; ann pushes": ("ann", "respond"),
    "bo objects; ann pushes; ann asks bo": ("bo", "review"),
    "bo objects; ann pushes; ann says Done.": ("bo", "review"),
    "bo objects; ann reviews": ("bo", "review"),
    "bo objects; ann says @pytorchbot rebase": ("ann", "respond"),
    "bo objects; bo says Also this.; ann pushes; ann asks bo": ("bo", "review"),
    "bo objects; ann asks bo; bo objects": ("ann", "respond"),
    "bo objects; ann says Done.; bo says Not quite.": ("ann", "respond"),
    "bo objects; cy objects; ann asks bo": ("ann", "respond"),
    "bo objects; cy objects; ann says @bo Done.": ("ann", "respond"),
    "bo objects; ann asks cy": ("ann", "respond"),
    "ann asks bo; bo reviews Why?": ("ann", "respond"),
    "ann asks bo; bo reviews Why?; ann says Because.": ("bo", "review"),
    "ann asks bo; bo reviews Why?; cy says I wonder too.": ("ann", "respond"),
    "ann asks bo; bo says Why?": ("ann", "respond"),
    "ann asks bo; cy says Nice.": ("bo", "review"),
    "ann asks bo; ann reviews A note on my own change.": ("bo", "review"),
    "ann asks bo; copilot-pull-request-reviewer reviews A summary.": ("bo", "review"),
    "ann reviews A note on my own change.": ("ann", "request_review"),
    "bo approves; ann pushes; ann dismisses": ("bo", "review"),
}


@pytest.mark.parametrize("story", STORIES)
@pytest.mark.parametrize(("via", "seen"), [("sync", "last"), ("sync", "all"), ("import", "all")])
def test_a_story_ends_on_the_right_turn(github, db, tmp_path, story, via, seen):
    steps = [{"pulls": [pull]} for pull in states_after(story)]
    turn, action = STORIES[story]
    situation = {
        "repo": "example/widgets",
        "now": stamp(START + timedelta(hours=5)),
        "via": via,
        "steps": steps if seen == "all" else steps[-1:],
        "expect": {"1": {"turn": turn, "action": [action], "landable": False}},
    }
    replay(situation, github, tmp_path)
    check_expectations(situation)
