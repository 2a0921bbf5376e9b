"""CI finishes in any order, and the message must still name the right PR and person."""

import pytest

from stackviz.notify import news
from stackviz.stacks import store
from tests.factories import checks
from tests.notify.story import POOL, failing, running

LIMIT = news.WAIT_FOR_ORIGIN.total_seconds()


@pytest.fixture
def three(story):
    """CI runs on ann's #1, bob's #2 and cy's #3."""
    story.open(1, 2, 3, checks=running(), authors={2: "bob", 3: "cy"})
    return story


def asked(notices):
    return [(a.kind, a.pull, a.actor) for notice in notices for a in notice.actions]


def test_a_failure_waits_while_lower_prs_run_that_job(three):
    for number in (3, 2):
        three.change(number, checks=failing())
        assert three.notices(after=300) == []
    three.change(1, checks=failing())
    assert asked(three.notices()) == [("fix", 1, "ann")]
    assert three.notices(after=LIMIT) + three.notices() == []


def test_it_goes_to_the_upper_pr_once_the_lower_one_passes(three):
    three.change(3, checks=failing())
    three.change(2, checks=checks())
    assert asked(three.notices()) == [("fix", 3, "cy")]


@pytest.mark.parametrize(("root", "author"), [(1, "ann"), (2, "bob"), (3, "cy")])
def test_after_the_limit_the_origin_is_said_to_be_open_and_later_named(three, root, author):
    three.change(3, checks=failing())
    assert three.notices(after=LIMIT) == []
    [notice] = three.notices()
    assert "origin is still open" in notice.details[0]
    assert [action.kind for action in notice.actions] == ["wait"]
    later = []
    for number in (2, 1):
        three.change(number, checks=failing() if number >= root else checks())
        later += three.notices(after=LIMIT) + three.notices()
    assert asked(later) == [("fix", root, author)]


def test_an_author_who_has_the_whole_stack_hears_once_if_the_origin_stays(story):
    story.open(1, 2, checks=running())
    story.change(2, checks=failing())
    assert asked(story.notices(after=LIMIT) + story.notices()) == [("fix", 2, "ann")]
    story.change(1, checks=checks())
    assert story.notices() == []


def test_a_root_that_moves_down_is_corrected(three):
    three.change(1, 2, checks=checks())
    three.change(3, checks=failing())
    assert asked(three.notices()) == [("fix", 3, "cy")]
    three.change(2, checks=failing())  # on a re-run
    [notice] = three.notices()
    assert asked([notice]) == [("fix", 2, "bob")] and "not in #3" in notice.details[0]


def test_a_new_person_is_told(three):
    three.change(1, checks=failing())
    assert asked(three.notices()) == [("fix", 1, "ann")]
    three.change(1, author="dee")
    assert asked(three.notices()) == [("fix", 1, "dee")]


def test_two_faults_in_one_message_give_each_person_their_step(three):
    three.change(1, 2, checks=failing())
    three.change(3, checks=failing(POOL))
    [notice] = three.notices()
    assert notice.next_step == "Fix #1 and push again (ann). Fix #3 and push again (cy)."


@pytest.mark.parametrize("unread", [1, 2, 3])
def test_a_log_that_is_not_read_yet_puts_no_blame_on_an_upper_pr(three, unread):
    three.change(1, 2, 3, checks=failing())
    three.change(unread, checks=failing(None))
    assert asked(three.notices()) == [("fix", 1, "ann")]


def test_a_drafts_failure_is_news_once_a_pr_above_inherits_it(three):
    three.change(1, draft=True, checks=failing())
    assert three.notices() == []
    three.change(2, checks=failing())
    assert asked(three.notices()) == [("fix", 1, "ann")]
    three.push(1, 2, revision=1, checks=checks())
    assert three.events() == ["unblocked"]


def test_other_news_does_not_wait_for_an_origin_and_a_rebuild_loses_none(three):
    three.change(1, checks=checks())
    three.change(3, checks=failing())
    three.approve(1)
    assert three.events() == ["ready"]
    store.rederive(three.repository)
    three.change(2, checks=failing(), quiet=True)
    assert asked(three.notices()) == [("fix", 2, "bob")]


def test_a_better_reading_of_the_same_failed_job_is_no_news(three):
    three.change(1, checks=failing())
    assert three.events() == ["blocked"]
    three.change(1, checks=failing(POOL))
    assert three.events() == []
