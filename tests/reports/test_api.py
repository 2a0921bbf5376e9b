import pytest

from tests.web.board.pages import ROOT
from tests.web.conftest import busy, repository  # noqa: F401

API = f"/api/v1/repos{ROOT}"
REPORTS = {"activity": "Activity", "waits": "Waits", "failures": "Failures", "standup": "Standup"}

pytestmark = pytest.mark.usefixtures("busy")


@pytest.mark.parametrize("report", REPORTS)
def test_a_report_has_the_keys_that_are_published(client, report):
    schemas = client.get("/api/v1/openapi.json").json()["components"]["schemas"]
    assert client.get(API + report).json().keys() == schemas[REPORTS[report]]["properties"].keys()


@pytest.mark.parametrize("report", REPORTS)
@pytest.mark.parametrize("scope", ["team:nobody", "core", "mine"])
def test_an_unknown_scope_is_refused_and_not_taken_for_everyone(client, report, scope):
    assert client.get(f"{API}{report}?scope={scope}").status_code == 400
