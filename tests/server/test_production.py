"""Separate web, worker and beat processes on Redis, and many readers and writers at once."""

import json
import random
import re
import shutil
import signal
import sys
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

import httpx
import pytest
from django.db import connection

from stackviz.stacks import repositories, store
from stackviz.stacks.models import Stack
from tests import factories
from tests.benchmarks import generate
from tests.fake_github import check
from tests.fake_github.server import FAULTS
from tests.processes import MANAGE, Installation, free_port, wait_for
from tests.sync.test_faults import populate
from tests.web.html import attributes

API = "/api/v1/repos/acme/app"


@pytest.fixture
def start_redis(installation):
    if not shutil.which("redis-server"):
        pytest.skip("redis-server is not installed")
    port = str(free_port())
    installation.env["CELERY_BROKER_URL"] = f"redis://127.0.0.1:{port}/0"

    def start():
        redis = installation.spawn(
            ["redis-server", "--bind", "127.0.0.1", "--port", port, "--save", ""]
        )
        redis.expect("Ready to accept")
        return redis

    return start


def test_two_workers_on_redis_outlast_a_stopped_broker_and_a_kill(
    installation, github, start_redis
):
    repo = github.repo("acme/app")
    repo.open_stack([1, 2, 3])
    redis = start_redis()
    installation.env["STACKVIZ_POLL_SECONDS"] = "1"
    # All four start at once, on a database that does not exist yet.
    web = installation.start("web", "--port", 0, "--processes", 2)
    workers = [installation.start("worker") for _ in range(2)]
    beat = installation.start("beat")
    client = installation.client(web, sign_in=False)
    client.get(re.search(r"http\S+", installation.run("login").stdout)[0]).raise_for_status()
    installation.run("sync", "acme/app")

    def push_and_wait(conclusion, state):
        with github.lock:
            for number in (1, 2, 3):
                repo.push(number, [check("pull / build", conclusion)])

        def shown():
            [stack] = client.get(f"{API}/stacks").json()["items"]
            return [pull["ci_state"] for pull in stack["pulls"]] == [state] * 3

        wait_for(shown, f"three {state} PRs")

    def both_report():
        page = client.get("/-/status").text
        return all(f":{worker.popen.pid}<" in page for worker in workers)

    push_and_wait("FAILURE", "failing")
    wait_for(both_report, "both workers' heartbeats")

    redis.stop(signal.SIGKILL)
    beat.expect("Waiting for the broker")
    assert "Redis does not answer" in installation.run("doctor", check=False).stdout
    assert client.get("/acme/app/").status_code == 200
    start_redis()
    push_and_wait("SUCCESS", "passing")

    workers[0].stop(signal.SIGKILL)
    push_and_wait("FAILURE", "failing")
    assert [process.stop() for process in (web, workers[1], beat)] == [0, 0, 0]
    assert "Traceback" not in web.output + beat.output + workers[1].output


def test_two_workers_on_redis_sync_through_faults_to_where_a_clean_sync_ends(
    installation, github, start_redis, tmp_path
):
    names = ["acme/app", "acme/lib"]
    for name in names:
        populate(github.repo(name))
    start_redis()
    installation.run("sync", *names)
    installation.env["STACKVIZ_POLL_SECONDS"] = "1"
    faults = [*FAULTS, *[None] * 20]
    random.Random(1).shuffle(faults)
    with github.lock:
        for repo in map(github.repo, names):
            repo.land(6)
            repo.open_stack([30, 31])
            repo.set_checks(3, [check("pull / test")])
    with Installation(tmp_path / "clean") as clean:
        clean.use_github(github.url)
        clean.run("sync", *names)
        expected = outline(clean)
    github.faults.extend(faults)
    processes = [installation.start(name) for name in ("worker", "worker", "beat")]

    wait_for(lambda: not github.faults, "the faults to be met")
    wait_for(lambda: outline(installation) == expected, "the same stacks")
    assert "Traceback" not in "".join(process.output for process in processes)


def outline(installation):
    stacks = json.loads(installation.run("status", "--all", "--json").stdout)
    return sorted(
        (stack["repo"], [(p["number"], p["state"], p["ci_state"]) for p in stack["pulls"]])
        for stack in stacks
    )


def test_another_wsgi_server_makes_the_database_and_enforces_access(installation):
    address = f"127.0.0.1:{free_port()}"
    command = [sys.executable, "-m", "waitress", "--listen", address, "stackviz.wsgi:application"]
    installation.spawn(command, PYTHONPATH=str(MANAGE.parent))

    def health():
        with suppress(httpx.ConnectError):
            return httpx.get(f"http://{address}/healthz", timeout=60).json()

    assert wait_for(health, "waitress") == {"status": "ok", "database": True, "worker": False}
    assert httpx.get(f"http://{address}/-/status", timeout=60).status_code == 302


@pytest.mark.django_db(transaction=True)
def test_writers_to_one_stack_lose_no_update():
    repository, numbers = repositories.ensure(factories.REPO), list(range(1, 7))
    store.save_pulls(repository, factories.stack(*numbers))
    together = threading.Barrier(len(numbers))

    def rewrite(number):
        for turn in range(1, 6):
            together.wait(60)
            pull = factories.pull(number, numbers, title=f"{turn}", updated_at=factories.at(turn))
            store.save_pulls(repository, [pull])
            together.wait(60)
            titles = {member.title for member in Stack.objects.get().answer.pulls}
            seen.append(titles == {f"{turn}"})
        connection.close()

    seen = []
    with ThreadPoolExecutor(len(numbers)) as pool:
        list(pool.map(rewrite, numbers))
    assert seen == [True] * 30


def test_200_tabs_polling_through_a_first_sync_see_no_error(installation, github):
    stacks = list(generate.stacks(generate.Size(open=150, finished=0)))
    repo = github.repo("acme/app")
    repo.load_snapshots([pull for stack in stacks for pull in stack.pulls])
    # GitHub answers serve's own check, then waits for the tabs, then answers one request a round.
    turn = threading.Semaphore(0)
    github.faults.extend([None, *[lambda: turn.acquire(timeout=10) and None] * 1000])
    server = installation.serve("acme/app")
    cookies, statuses = installation.client(server).cookies, Counter()

    def poll(tab):
        client, version = tabs[tab]
        headers = {"HX-Request": "true", "HX-Trigger": "poll", "X-Page-Version": version}
        response = client.get("/acme/app/?scope=all", headers=headers)
        if response.status_code == 200:
            tabs[tab] = client, attributes(response, "#page", "data-version")[0]
        return response.status_code

    def poll_all():
        statuses.update(pool.map(poll, range(200)))

    def synced():
        turn.release(10)
        poll_all()
        return "watching for changes" in server.output

    with ExitStack() as stack, ThreadPoolExecutor(200) as pool:
        options = {"base_url": server.url, "cookies": cookies, "timeout": 60, "verify": False}
        tabs = [(stack.enter_context(httpx.Client(**options)), "") for _ in range(200)]
        poll_all()
        wait_for(synced, "the first sync", seconds=240)

    assert statuses.keys() <= {200, 204} and statuses[200] > 200
    assert not re.search("locked|WARNING|ERROR", server.output)
    assert installation.client(server, sign_in=False).get("/healthz").json()["worker"]


@pytest.mark.postgresql
def test_dropped_postgresql_connections_are_opened_again(installation):
    import psycopg

    web = installation.start("web", "--port", 0, "--processes", 1)
    client = installation.client(web, sign_in=False)

    def statuses():
        return {client.get("/api/v1/repos").status_code for _ in range(12)}

    assert statuses() == {200}
    with psycopg.connect(installation.env["DATABASE_URL"]) as admin:
        dropped = admin.execute(
            "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity "
            "WHERE datname = current_database() AND pid <> pg_backend_pid()"
        )
        assert dropped.fetchall()
    assert statuses() == {200}
