import json

import pytest

from stackviz.stacks.models import Repository
from tests.sync.helpers import NAME, pull, stored, sync


def scenarios(corpus):
    return [json.loads(path.read_text()) for path in sorted(corpus.glob("scenarios/*.json"))]


def parents():
    rows = stored().pulls.filter(state="open").values_list("number", "parent")
    return {str(number): parent for number, parent in rows}


def start_afresh(github):
    Repository.objects.all().delete()
    github.repos.clear()
    return github.repo(NAME)


@pytest.mark.parametrize("share", range(4))
def test_every_scenario_step_by_step_matches_git(corpus, github, db, share):
    for scenario in scenarios(corpus)[share::4]:
        repo = start_afresh(github)
        for index, step in enumerate(scenario["steps"]):
            repo.load_step(scenario, step)
            sync()
            where = scenario["name"], index
            expected, found = step["expect"]["gitParents"], parents()
            wrong = [number for number in expected if found[number] != expected[number]]
            # A real cycle has to be cut somewhere.
            cut = [n for n in wrong if expected.get(str(expected[n])) == int(n) and not found[n]]
            assert wrong == cut[:1], where
            landed = stored().pulls.filter(state="landed").values_list("number", flat=True)
            assert sorted(landed) == sorted(step["expect"]["landed"]), where


def test_without_orig_branches_the_lists_give_the_parents(corpus, github, db):
    for scenario in scenarios(corpus):
        repo = start_afresh(github)
        step = scenario["steps"][-1]
        refs = {name: oid for name, oid in step["refs"].items() if not name.endswith("/orig")}
        repo.load_step(scenario, step | {"refs": refs})
        sync()
        assert step["expect"]["parents"].items() <= parents().items(), scenario["name"]


def test_recorded_pytorch_pulls(corpus, github, db, settings):
    settings.HISTORY_DAYS = 3650
    name = "pytorch/pytorch"
    recorded = [json.loads(path.read_text()) for path in corpus.glob("pulls/*.json")]
    github.repo(name).load(recorded)
    sync(name)
    for saved in recorded:
        snapshot = pull(saved["number"], name).snapshot
        assert (snapshot.title, snapshot.body) == (saved["title"], saved["body"])
        assert [c.body for c in snapshot.comments] == [c["body"] for c in saved.get("comments", [])]
    kinds = [event.kind for event in pull(91340, name).answer.events]
    assert [kind for kind in kinds if kind in ("landed", "reverted")] == [
        "landed",
        "reverted",
        "landed",
    ]
    version = stored(name).version
    sync(name)
    assert stored(name).version == version
