"""The real data, from the files to the stored answers."""

import json
from collections import Counter

import pytest
from django.core.management import call_command

from stackviz.formats.stack_list import parse_stack_lists
from stackviz.stacks.models import PullRequest

pytestmark = pytest.mark.django_db


def load(path, *options):
    call_command("import", str(path), *options)


def stored(number, **filters):
    return PullRequest.objects.select_related("stack").get(number=number, **filters)


@pytest.fixture
def threads(corpus):
    load(corpus / "threads", "--repo", "pytorch/pytorch")
    return json.loads((corpus / "threads.expected.json").read_text())


def test_threads_give_their_expected_values(threads):
    for number, expected in threads.items():
        row = stored(number)
        pull, stack = row.answer, row.stack.answer
        kinds = iter(event.kind for event in pull.events)
        found = {
            "stack": [member.number for member in stack.pulls],
            "verdict": stack.verdict,
            "ci_state": pull.ci.state,
            "categories": Counter(failure.category for failure in pull.ci.failures),
            "incidents": len(pull.ci.incidents),
            "pending": pull.ci.pending,
            "cause_sizes": sorted((len(cause.jobs) for cause in pull.ci.causes), reverse=True),
            "draft": pull.draft,
            "reland_of": pull.reland_of,
            "events": [kind for kind in expected.get("events", []) if kind in kinds],
            "blockers": [b.kind for b in pull.blockers if b.kind in expected.get("blockers", [])],
        }
        del expected["file"]
        assert {key: found[key] for key in expected} == expected, number


def test_threads_are_told_in_plain_words(threads):
    def summary(number):
        return stored(number).stack.answer.summary

    assert "one failing test" in summary(141174)
    assert summary(141174).endswith("holds up the 3 PRs above it, which include its change.")
    assert "failed to merge because 2 jobs failed (trunk / macos" in summary(127506)
    assert "is a draft that has a lint error" in summary(157652)
    assert summary(157652).endswith("needs a release notes label.")
    reverted = stored(126615).answer
    assert [cause.infra for cause in reverted.ci.causes if cause.blocking] == [True]
    revert = reverted.events[-1]
    assert (revert.kind, revert.actor, revert.revert_class) == (
        "reverted",
        "DanilBaibak",
        "ghfirst",
    )
    assert "pattern_matcher" in revert.follow_up
    assert not PullRequest.objects.filter(number=151875).exists()


def test_a_pr_that_landed_twice(corpus):
    load(corpus / "pulls")
    pull = stored(91340).answer
    story = [event.kind for event in pull.events if event.kind in ("landed", "reverted")]
    assert (story, pull.state) == (["landed", "reverted", "landed"], "landed")


def test_every_squashed_pr_shares_a_stack_with_its_whole_list(corpus):
    load(corpus / "squashed.jsonl")
    for line in (corpus / "squashed.jsonl").read_text().splitlines():
        saved = json.loads(line)
        row = stored(saved["number"], repository__key="/".join(saved["url"].split("/")[3:5]))
        rows = parse_stack_lists(saved["body"])[0].rows
        assert row.answer.listed == rows
        assert set(rows) <= {member.number for member in row.stack.answer.pulls}


def test_pr_data_alone_gives_every_stated_parent(corpus, tmp_path):
    for path in sorted((corpus / "scenarios").glob("*.json")):
        for step in json.loads(path.read_text())["steps"]:
            saved = tmp_path / "step.json"
            saved.write_text(json.dumps(step["pulls"]).replace("example/widgets", f"x/{path.stem}"))
            load(saved)
            rows = PullRequest.objects.filter(repository__key=f"x/{path.stem}")
            found = {str(number): parent for number, parent in rows.values_list("number", "parent")}
            assert found.items() >= step["expect"]["parents"].items(), (path.name, step["action"])
