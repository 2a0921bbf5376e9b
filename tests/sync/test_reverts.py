"""The checklist after a revert, and which pushes answer it."""

import pytest

from stackviz.stacks import repositories
from stackviz.stacks.rebuild import rebuild_due
from tests.fake_github import check
from tests.sync.helpers import pull, sync

BROKEN = "inductor-unittest / test (cuda, 1, 2, big)"
LABEL = "ciflow/inductor"
LABELS = [{"name": "topic: not user facing"}]


class Story:
    """#1 lands, breaks a job that had not run on it, and is reverted."""

    def __init__(self, github, repo, words):
        self.repo, self.patches = repo, {}
        github.route("GET", rf"/repos/{repo.name}/compare/.+\.\.\.(.+)", self.compare, token=True)
        repo.files[".github/pytorch-probot.yml"] = (
            f"mergebot: True\nciflow_push_tags:\n- ciflow/trunk\n- {LABEL}\n"
        )
        repo.commit_checks[repo.commit("Earlier work")] = [check(BROKEN)]
        repo.open(1, labels=LABELS)
        self.push("+one", base="a")
        repo.review(1, "rev")
        sync()
        land, failed = repo.land(1), check(BROKEN, "FAILURE")
        repo.commit_checks[land] = [failed, check("pull / old", "FAILURE")]
        repo.comment(1, "sam", f'@pytorchbot revert -m "{words.format(failed["detailsUrl"])}"')
        repo.revert(1, land, reason="Please add a test")
        sync()

    def compare(self, request, head):
        lines, base = self.patches[head]
        file = {"filename": "a.py", "sha": base + lines, "patch": f"@@ -1 +1 @@\n{lines}"}
        return {"merge_base_commit": {"sha": base * 40}, "files": [file]}

    def push(self, lines, base, *checks):
        checks = [check("pull / test"), *checks]
        head = self.repo.push(1, checks)
        self.repo.commit_checks[head], self.patches[head] = checks, (lines, base)


@pytest.mark.parametrize("words", ["It broke the trunk", "See [the job]({})"])
def test_the_checklist_names_the_job_and_its_label(github, repo, words):
    Story(github, repo, words)
    checklist = pull(1).answer.revert_checklist
    (job,) = checklist.jobs
    assert (job.name, job.ran_before, job.label, job.now) == (BROKEN, False, LABEL, "not_run")
    assert checklist.since == "same"
    assert checklist.items[-1].text.startswith("sam wrote: ")


def test_only_a_change_that_passes_the_broken_job_answers_a_revert(github, repo):
    story = Story(github, repo, "It broke the trunk")

    def after_sync():
        sync()
        stack = pull(1).stack.answer
        return pull(1).answer.revert_checklist.since, stack.verdict, stack.actions[0].kind

    story.push("+one", "b")
    assert after_sync() == ("rebased", "blocked", "fix")
    story.push("+two", "b")
    assert after_sync() == ("changed", "blocked", "label")
    assert LABEL in pull(1).stack.answer.actions[0].command
    repo.edit(1, labels=[*LABELS, {"name": LABEL}])
    story.push("+three", "b", check(BROKEN))
    assert after_sync() == ("changed", "ready", "land")
    assert pull(1).stack.answer.caveats[0].startswith("#1 was reverted before")


def test_a_label_that_the_repository_gains_later_reaches_the_checklist(github, repo):
    Story(github, repo, "It broke the trunk")
    repository = pull(1).repository
    for labels, expected in ([], None), ([LABEL], LABEL):
        repositories.update(repository, ci_labels=labels)
        rebuild_due()
        assert pull(1).answer.revert_checklist.jobs[0].label == expected
