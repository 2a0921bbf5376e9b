import hashlib
import json
import random
import re
from datetime import datetime

import msgspec
import pytest

from stackviz.rules.answers import Event
from stackviz.snapshot import CommitSnapshot
from stackviz.stacks import repositories, store, trunk
from stackviz.stacks.models import TrunkEffect
from tests.factories import at, pull

pytestmark = pytest.mark.django_db

PULL = "https://github.com/acme/widgets/pull"
EXPORTED = "\n\nfbshipit-source-id: abc"


@pytest.fixture
def repository():
    return repositories.ensure("acme/widgets")


def oid(index):
    return hashlib.sha1(bytes([index])).hexdigest()


def commits(*messages, committer=None):
    return [
        CommitSnapshot(oid=oid(index), message=message, committed_at=at(index), committer=committer)
        for index, message in enumerate(messages)
    ]


def events(repository):
    effects = TrunkEffect.objects.filter(repository=repository)
    return [
        (effect.number, msgspec.json.decode(effect.event_json, type=Event))
        for effect in effects.order_by("commit__committed_at", "number")
    ]


def story(repository):
    signs = {"landed": "+", "reverted": "-"}
    return " ".join(f"{signs[event.kind]}{number}" for number, event in events(repository))


STORIES = {
    "by oid": (["Fuse (#1)", f'Revert "Other"\n\nThis reverts commit {oid(0)}.'], "+1 -1"),
    "by a short oid": (
        ["A (#1)", f"Revert it (#2)\n\nThis reverts commit {oid(0)[:9]}"],
        "+1 -1 +2",
    ),
    "by the latest title": (["A (#1)", "A (#2)", 'Revert "A" (#3)', "A (#4)"], "+1 +2 -2 +3 +4"),
    "by an unquoted title": (["Fuse it (#1)", "Roll back Fuse it (#2)"], "+1 -1 +2"),
    "that ends in its target's number": (["Fuse it (#1)", "Revert Fuse it (#1)"], "+1 -1"),
    "by an oid in the title": (["A (#1)", f"Revert {oid(0)[:8]} (#2)"], "+1 -1 +2"),
    "of something else": (["Fuse it (#1)", "Undo the pin (#2)"], "+1 +2"),
    "by a quoted number": (['Back out "Fuse (#1)" (#2)'], "-1 +2"),
    "by revision": (
        [
            f"A\n\nPull Request resolved: {PULL}/1\n\nDifferential Revision: D7{EXPORTED}",
            f"Revert D7: A (#900){EXPORTED}",
        ],
        "+1 -1",
    ),
    "of a second PR": (
        [f"A (#2)\n\nghstack PR number: {PULL}/1", "Undo (#3)\n\nReverts acme/widgets#2"],
        "+1 +2 -1 -2 +3",
    ),
    "of a merge commit": (["Merge pull request #1 from a/b\n\nA", 'Revert "A" (#2)'], "+1 -1 +2"),
    "of a revert, by a new PR": (
        ["A (#1)", 'Revert "A" (#2)', 'Revert "Revert "A"" (#3)'],
        "+1 -1 +2 -2 +3",
    ),
    "of a revert, by a push": (
        ["A (#1)", 'Revert "A (#1)"', f'Reapply "A (#1)"\n\nThis reverts commit {oid(1)}.'],
        "+1 -1 +1",
    ),
    "in another repository": (
        [
            "A (#1)\n\nX-link: https://github.com/x/y/pull/1",
            f'Revert "A (#1)"\n\nThis reverts commit {oid(0)}.',
            f'Back out "B (#5)"{EXPORTED}',
        ],
        "",
    ),
}


@pytest.mark.parametrize("seed", [None, 0, 1])
@pytest.mark.parametrize(("messages", "expected"), STORIES.values(), ids=STORIES)
def test_reverts_find_their_target_in_any_order(repository, messages, expected, seed):
    history = commits(*messages)[::-1]
    if seed is not None:
        random.Random(seed).shuffle(history)
    for commit in history:
        trunk.save_commits(repository, [commit])
    assert story(repository) == expected
    assert trunk.save_commits(repository, history) == set()
    assert trunk.rederive(repository, quiet=True) == set()


def test_the_merge_bots_land_and_revert_reach_the_pull(repository):
    store.save_pulls(repository, [pull(2, state="CLOSED")])
    link = f"{PULL}/1#issuecomment-9"
    land, revert = commits(
        f"A (#2)\n\nPull Request resolved: {PULL}/2\nApproved by: x\nghstack dependencies: #1",
        f'Revert "A (#2)"\n\nReverted {PULL}/2 on behalf of https://github.com/sam '
        f"due to it broke ([comment]({link}))",
        committer="pytorchmergebot",
    )
    assert trunk.save_commits(repository, [land]) == {2}
    assert repository.pulls.get(number=2).state == "landed"
    assert trunk.save_commits(repository, [revert]) == {2}
    assert repository.pulls.get(number=2).state == "closed"
    assert [event for _, event in events(repository)] == [
        Event(kind="landed", at=at(0), sha=oid(0), method="merge bot", others=[1]),
        Event(kind="reverted", at=at(1), sha=oid(1), method="merge bot", actor="sam",
              reason="it broke", url=link, via=1),
    ]  # fmt: skip


def test_a_former_name_counts_once_it_is_confirmed(repository):
    message = "A (#1)\n\nPull-Request: https://github.com/Labs/widgets/pull/1"
    assert trunk.save_commits(repository, commits(message, 'Revert "A"')) == set()
    assert list(repository.aliases.values_list("key", "same")) == [("labs/widgets", None)]
    repository.aliases.update(same=True)
    assert trunk.rederive(repository, quiet=True) == {1}
    assert story(repository) == "+1 -1"


@pytest.mark.parametrize(
    ("name", "former"),
    [
        ("pytorch/executorch", None),
        ("pytorch/benchmark", None),
        ("pytorch/helion", "pytorch-labs/helion"),
        ("pytorch/torchtitan", "pytorch/torchtrain"),
    ],
)
def test_the_corpus(corpus, name, former):
    lines = (corpus / "commits" / f"{name.replace('/', '__')}.jsonl").read_text().splitlines()
    history = [
        CommitSnapshot(
            oid=c["oid"],
            message=c["message"],
            committed_at=datetime.fromisoformat(c["committedDate"]),
        )
        for c in map(json.loads, lines)
    ]
    repository = repositories.ensure(name)
    if former:
        repository.aliases.create(key=former, same=True)
    for start in range(0, len(history), 100):
        trunk.save_commits(repository, history[start : start + 100], quiet=True)
    assert trunk.rederive(repository, quiet=True) == set()
    found = {(event.sha, event.kind, number) for number, event in events(repository)}
    own = f"(?:{name}|{former})"
    for commit in history:
        for number in re.findall(rf"(?m)^Pull.Request.*:\s\S+/{own}/pull/(\d+)", commit.message)[
            -1:
        ]:
            assert (commit.oid, "landed", int(number)) in found
        for number in re.findall(
            rf"(?m)^Revert(?:s |ed \S+/){own}(?:#|/pull/)(\d+)", commit.message
        ):
            assert (commit.oid, "reverted", int(number)) in found
    if name == "pytorch/benchmark":  # pytorch/pytorch's numbers are far higher
        assert max(number for _, _, number in found) < 3000
