"""`stackviz doctor REPO`, on the fake and, when asked for, on GitHub itself."""

import os
from contextlib import suppress
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from stackviz.sources.github import reads
from stackviz.sources.github.client import Client
from stackviz.sources.github.reads import Batch, Endpoint, Query
from stackviz.sources.github.trials import try_each
from tests.fake_github import check
from tests.sync.helpers import NAME


@pytest.fixture
def doctor(repo):
    failure = check("secret workflow / secret job", "FAILURE")
    repo.logs[failure["databaseId"]] = "secret log"
    repo.open(1, title="secret title", headRefName="secret", statusCheckRollup=[failure])

    def run():
        output = StringIO()
        with suppress(CommandError):
            call_command("doctor", NAME, stdout=output)
        return output.getvalue()

    return run


def line_of(name, output):
    return next(line for line in output.splitlines() if line.split()[1:3] == ["query", name])


def test_every_read_is_tried_and_nothing_private_is_printed(github, doctor):
    output = doctor()
    for read in {*reads.all_of(Query), *reads.all_of(Batch)} - {reads.named("Examples")}:
        assert line_of(read.name, output).startswith("ok")
        assert "1 point" in line_of(read.name, output)
    assert all(line_of(read.name, output) for read in reads.all_of(Endpoint))
    assert line_of("Logs", output).startswith("ok")
    assert "secret" not in output
    assert github.token not in output


def test_a_refused_part_is_a_note_and_a_refused_core_a_failure(github, doctor):
    github.refused = {"aheadBy": "scope", "reviews": "forbidden", "Identity": "unknown field"}
    output = doctor()
    assert line_of("Ancestry", output).startswith("note")
    assert "`repo` scope" in line_of("Ancestry", output)
    assert "reviews" in line_of("Details", output)
    assert line_of("Identity", output).startswith("FAIL")


@pytest.mark.live
def test_github_itself_accepts_every_read(settings):
    settings.GITHUB_TOKEN = os.environ["LIVE_GITHUB_TOKEN"]
    settings.GITHUB_API_URL = "https://api.github.com"
    settings.GITHUB_GRAPHQL_URL = "https://api.github.com/graphql"
    with Client() as client:
        trials = list(try_each(client, os.environ.get("LIVE_REPOSITORY", "pytorch/pytorch")))
    print(*trials, sep="\n")
    assert [trial for trial in trials if trial.outcome == "failed"] == []
    # A token cannot see the teams of an organization that its owner is not in.
    assert [t for t in trials if t.outcome == "partial" and t.name != "Team"] == []
