import pytest

from stackviz.stacks import demo, repositories
from stackviz.stacks.models import Stack, StackRedirect
from stackviz.sync.models import PullSync
from tests.accounts.people import sign_in
from tests.factories import REPO, pull
from tests.web.board.pages import save, stack_id

API = f"/api/v1/repos/{REPO}"
TYPES = {"object": dict, "array": list, "string": str, "integer": int, "boolean": bool}
PROMISED = {
    "Stack": "id repo verdict summary landable blockers pulls",
    "Member": "number title author state parent ci_state",
    "Pull": "number title author state draft parent stack reland_of blockers events ci",
    "CI": "state sha pending incidents failures causes",
    "Failure": "job category blocking excerpt url",
    "Cause": "text jobs blocking infra origin origin_certain",
    "Blocker": "kind pull text actor needs_action",
    "Event": "kind at actor reason revert_class inferred",
}

pytestmark = pytest.mark.usefixtures("busy")


def fits(value, schema, named):
    """Stricter than JSON Schema: an object has exactly the keys that are described."""
    if "$ref" in schema:
        return fits(value, named[schema["$ref"].rpartition("/")[2]], named)
    if "anyOf" in schema:
        return any(fits(value, option, named) for option in schema["anyOf"])
    if "enum" in schema:
        return value in schema["enum"]
    if type(value) is not TYPES.get(schema["type"], type(None)):
        return False
    if isinstance(value, dict):
        keys = schema["properties"]
        return value.keys() == keys.keys() and all(fits(value[k], keys[k], named) for k in keys)
    return not isinstance(value, list) or all(fits(v, schema["items"], named) for v in value)


def bottoms(response):
    return [stack["pulls"][0]["number"] for stack in response.json()["items"]]


def test_every_answer_about_the_demo_fits_the_published_schema(client):
    spec = client.get("/api/v1/openapi.json").json()
    named = spec["components"]["schemas"]

    def checked(path, **values):
        answer = client.get(path.format(owner="stackviz_demo", repo="lumen", **values)).json()
        content = spec["paths"][path]["get"]["responses"]["200"]["content"]
        assert fits(answer, content["application/json"]["schema"], named), answer
        return answer

    demo.load()
    assert checked("/api/v1/repos")["count"] == 2
    for stack in checked("/api/v1/repos/{owner}/{repo}/stacks")["items"]:
        assert stack == checked(
            "/api/v1/repos/{owner}/{repo}/stacks/{stack_id}", stack_id=stack["id"]
        )
        for member in stack["pulls"][:3]:
            found = checked("/api/v1/repos/{owner}/{repo}/pulls/{number}", number=member["number"])
            assert (found["stack"], found["parent"]) == (stack["id"], member["parent"])
    for name, keys in PROMISED.items():
        assert set(keys.split()) <= set(named[name]["required"])


def test_a_stack_and_its_blocked_pr(client):
    stack = client.get(f"{API}/stacks/{stack_id(1)}").json()
    assert (stack["repo"], stack["verdict"], stack["landable"]) == (REPO, "blocked", [1])
    assert stack["url"] == f"http://testserver/{REPO}/stack/{stack['id']}"
    assert [(each["number"], each["parent"]) for each in stack["pulls"]] == [
        (1, None),
        (2, 1),
        (3, 2),
    ]

    (cause,) = client.get("/api/v1/repos/ACME/Widgets/pulls/3").json()["ci"]["causes"]
    assert (cause["origin"], cause["jobs"]) == (2, ["pull / linux / test"])


def test_a_pr_that_is_only_named_is_null_not_missing(client, busy):
    save(busy, [pull(51, [50, 51])])
    named = client.get(f"{API}/pulls/50").json()
    assert (named["state"], named["title"], named["author"]) == ("unknown", None, None)
    assert (named["ci"]["state"], named["ci"]["sha"]) == ("unknown", None)


def test_pages_filters_and_finished_stacks(client):
    everything = client.get(f"{API}/stacks")
    assert sorted(bottoms(everything)) == [1, 10, 20, 30]

    page = client.get(f"{API}/stacks?limit=2&offset=1")
    assert (bottoms(page), page.json()["count"]) == (bottoms(everything)[1:3], 4)
    assert client.get(f"{API}/stacks?limit=0").json() == {"items": [], "count": 4}
    assert bottoms(client.get(f"{API}/stacks?q=author:BOB+-is:draft")) == [10]
    assert 40 in bottoms(client.get(f"{API}/stacks?all=true"))


def test_the_id_of_a_joined_stack_leads_to_its_successor(client):
    StackRedirect.objects.create(id=10**6, stack=Stack.objects.get(pk=stack_id(1)))
    assert client.get(f"{API}/stacks/{10**6}").json()["id"] == stack_id(1)


@pytest.mark.parametrize(
    ("path", "status", "reason"),
    [
        ("/stacks?limit=10001", 422, "limit: "),
        ("/stacks?limit=many", 422, "limit: "),
        ("/stacks?offset=-1", 422, "offset: "),
        ("/stacks?q=is:odd", 400, "There is no is:odd"),
        ("/stacks?q=team:none", 400, "There is no team"),
        (f"/stacks/{10**30}", 404, "has no stack"),
        ("/pulls/77", 404, "#77 of acme/widgets is not stored"),
        (f"/pulls/{10**30}", 404, "is not stored"),
        ("/pulls/x", 422, "number: "),
        ("-gone/stacks", 404, "No such repository"),
    ],
)
def test_a_refusal_is_one_line(client, path, status, reason):
    response = client.get(API + path)
    assert response.status_code == status
    assert reason in response.json()["detail"]


def test_a_private_repository_needs_a_sign_in(client, busy):
    repositories.update(busy, private=True)
    repositories.ensure("other/public", private=False)

    assert [each["name"] for each in client.get("/api/v1/repos").json()["items"]] == [
        "other/public"
    ]
    assert client.get(f"{API}/stacks").status_code == 404
    assert client.get(f"/api/v1/repos/other/public/stacks/{stack_id(1)}").status_code == 404
    assert sign_in(client).get(f"{API}/stacks").json()["count"] == 4


def test_a_list_takes_a_fixed_number_of_queries(client, django_assert_max_num_queries):
    with django_assert_max_num_queries(3):
        client.get(f"{API}/stacks")


def test_prs_are_found_by_number_branch_or_head(client):
    def numbers(query):
        return [each["number"] for each in client.get(f"{API}/pulls?{query}").json()["items"]]

    head = client.get(f"{API}/pulls/10").json()["head_sha"]
    assert numbers(f"number=1&number=999&branch=gh/ann/2/head&head={head}") == [10, 2, 1]
    assert numbers("") == numbers(f"branch=&head=%00&number={10**30}") == []
    assert client.get(f"{API}/pulls?" + "number=1&" * 41).status_code == 422


def test_a_refresh_is_for_followed_repositories_and_not_repeated_at_once(client, busy):
    due = PullSync.objects.exclude(details_at=None).values_list("number", flat=True)
    url = f"{API}/pulls?number=999&branch=gh/ann/2/head&refresh=true"
    client.get(url)
    assert not due.all()

    repositories.update(busy, followed=True)
    client.get(url)
    assert set(due.all()) == {2, 999}
    PullSync.objects.update(details_at=None)
    client.get(url)
    assert not due.all()
