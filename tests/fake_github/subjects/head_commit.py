"""A PR's last commit, through which its workflows are found when none of them has a job."""

from tests.fake_github.graph import connection

SCHEMA = """
extend type PullRequest { commits(last: Int): PullRequestCommitConnection! }
type PullRequestCommit { commit: Commit! }
type PullRequestCommitConnection { nodes: [PullRequestCommit] }
"""


def _commits(graph, pull, **arguments):
    checks = graph.repo.pulls[pull["number"]]["statusCheckRollup"]
    return connection([{"commit": {"checkSuites": graph.suites(checks)}}])


FIELDS = {"PullRequest.commits": _commits}
