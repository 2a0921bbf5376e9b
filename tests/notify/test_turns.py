"""The event "your turn"."""

import pytest

from stackviz.accounts import teams
from stackviz.accounts.models import Team
from stackviz.notify import channels
from stackviz.stacks import store
from tests.accounts.people import hosted, member

THREE = (1, 2, 3)


@pytest.fixture
def inboxes(story):
    with hosted():
        yield {login: channels.inbox_of(member(login)) for login in ("ann", "rev", "sam")}


def heard(story, inboxes):
    story.notices()
    found = {login: story.notices(inbox, after=0) for login, inbox in inboxes.items()}
    return {login: [n.headline for n in notices] for login, notices in found.items() if notices}


def test_the_turn_goes_to_and_fro_with_one_message_for_the_stack(story, inboxes):
    story.open(*THREE, quiet=False)
    assert heard(story, inboxes) == {}
    for number in THREE:
        story.request_review(number, "rev")
    assert heard(story, inboxes) == {"rev": ["rev is asked to review #1, #2 and #3."]}
    story.push(*THREE, revision=1)
    assert heard(story, inboxes) == {}

    story.review(2, "rev", "COMMENTED")
    assert heard(story, inboxes) == {"ann": ["rev reviewed #2 and waits for an answer from ann."]}
    story.review(2, "rev", "COMMENTED")
    assert heard(story, inboxes) == {}
    story.say(2, "ann", "Done, thanks.")
    assert heard(story, inboxes) == {"rev": ["ann answered rev on #2."]}

    story.review(2, "rev", "COMMENTED")
    story.request_review(2, "rev")
    assert heard(story, inboxes) == {"rev": ["rev is asked to review #2 again."]}


def test_changes_requested_is_one_message_for_the_author(story, inboxes):
    story.open(1)
    story.review(1, "rev", "CHANGES_REQUESTED")
    [notice] = story.notices(inboxes["ann"])
    assert notice.events == ["blocked", "your_turn"]


def test_a_request_that_is_withdrawn_at_once_or_on_a_draft_says_nothing(story, inboxes):
    story.open(1)
    story.request_review(1, "rev")
    story.change(1, review_requests=[])
    story.open(2, draft=True)
    story.request_review(2, "sam")
    assert heard(story, inboxes) == {}
    story.change(2, draft=False)
    assert heard(story, inboxes) == {"sam": ["sam is asked to review #2."]}


def test_a_request_to_a_team_reaches_its_members_and_its_channel_once(story, inboxes):
    team = teams.save(Team(), "Core", ["rev", "sam"], "acme/core")
    Team.objects.update(synced_at=story.repository.synced_at or team.sync_at)
    chat, _ = channels.add(story.inbox.owner, "http://127.0.0.1:9/chat")
    channels.subscribe(chat, team=team)
    story.open(1)
    story.request_review(1, "acme/core")
    story.request_review(1, "sam")
    assert heard(story, inboxes).keys() == {"rev", "sam"}
    [notice] = story.notices(chat)
    assert notice.actors == {"acme/core", "sam"}


def test_a_subscription_without_the_event_and_a_rebuild_say_nothing(story, inboxes):
    for subscription in inboxes["rev"].subscriptions.all():
        channels.set_events(subscription, ["blocked", "ready"])
    story.open(1, review_requests=["sam"])
    store.rederive(story.repository)
    story.request_review(1, "rev")
    assert heard(story, inboxes) == {}
