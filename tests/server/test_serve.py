import os
import re
import shutil
import signal
import socket
import stat
import subprocess
from pathlib import Path
from urllib.parse import urlsplit

import httpx
import pytest

from stackviz.sources.demo import NAME
from tests.fake_github import check
from tests.installed import check_demo
from tests.processes import wait_for


def processes():
    """Each living process's id, with its parent's id and its arguments."""
    if not shutil.which("ps"):
        pytest.skip("ps is not installed")
    table = subprocess.check_output(["ps", "-Aww", "-o", "pid=,ppid=,stat=,args="], text=True)
    rows = (line.split(None, 3) for line in table.splitlines())
    return {int(pid): (int(up), args) for pid, up, state, args in rows if state[0] != "Z"}


def children(server):
    found = {
        args.split()[-2]: pid for pid, (up, args) in processes().items() if up == server.popen.pid
    }
    return {name: found[name] for name in ("worker", "beat")}


def test_the_demo_is_served_a_browser_signs_in_and_ctrl_c_stops_everything(installation):
    record = installation.folder / "opened"
    browser = installation.folder / "browser"
    browser.write_text(f'#!/bin/sh\necho "$@" > {record}.part && mv {record}.part {record}\n')
    browser.chmod(0o700)
    server = installation.serve("--demo", BROWSER=str(browser))
    check_demo(installation.client(server))

    wait_for(record.exists, "the browser")
    page = Path(urlsplit(record.read_text().strip()).path)
    assert stat.S_IMODE(page.stat().st_mode) == 0o600
    link = re.search('href="([^"]+)"', page.read_text())[1].replace("&amp;", "&")
    assert "token=" not in record.read_text()
    visitor = installation.client(server, sign_in=False)
    assert visitor.get(link).url.path == f"/{NAME}/"
    assert visitor.get("/-/status").url.path == "/-/status"
    assert httpx.get(server.url, headers={"Host": "elsewhere.example"}).status_code == 400

    pids = children(server).values()
    assert server.stop(signal.SIGINT) == 0
    assert not processes().keys() & pids
    assert not page.exists()
    assert server.output.count("token=") == 1
    assert not re.search("WARNING|ERROR|Traceback", server.output), server.output


def test_nothing_outlives_a_killed_server(installation):
    server = installation.serve()
    pids = children(server).values()
    server.stop(signal.SIGKILL)
    assert wait_for(lambda: not processes().keys() & pids, "the children to stop")


def test_a_dead_worker_stops_the_rest(installation):
    server = installation.serve()
    pids = children(server)
    os.kill(pids["worker"], signal.SIGKILL)
    server.expect("stackviz: Celery's worker ended with status -9")
    assert server.popen.wait() == 1
    assert pids["beat"] not in processes()


def refusal(installation, *arguments, **env):
    done = installation.run(*arguments, check=False, **env)
    [line] = done.stderr.splitlines()
    assert (done.returncode, done.stdout) == (1, "")
    return line


@pytest.mark.parametrize("command", ["serve", "web"])
def test_a_busy_port_and_an_open_host_are_refused(installation, command):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"Port {port} is in use" in refusal(installation, command, "--port", port)
    assert "without GitHub sign-in" in refusal(installation, command, "--host", "0.0.0.0")


def test_a_bad_token_or_repository_is_refused_and_nothing_is_followed(installation, github):
    github.repo("acme/app")

    def serve(*names, **env):
        return refusal(installation, "serve", "--port", 0, *names, **env)

    assert "no GitHub token. Set GH_TOKEN" in serve("acme/app", GH_TOKEN="")
    assert "rejected the token in GH_TOKEN" in serve("acme/app", GH_TOKEN="revoked")
    assert "acme/typo" in serve("acme/app", "acme/typo")
    assert "Write owner/name" in serve("acme")
    assert "No repository is stored" in installation.run("status").stdout


def test_a_followed_repository_is_synced_with_progress_and_kept_current(installation, github):
    github.repo("acme/app").open_stack([1, 2])
    server = installation.serve("https://github.com/Acme/App", STACKVIZ_POLL_SECONDS="1")
    server.expect("(?i)acme/app: 1 open stack, watching for changes")
    client = installation.client(server)

    def ci_state():
        return client.get("/api/v1/repos/acme/app/pulls/2").json()["ci"]["state"]

    assert ci_state() == "passing"
    with github.lock:
        github.find("acme/app").push(2, [check("pull / build", "FAILURE")])
    wait_for(lambda: ci_state() == "failing", "the push")


def test_links_lead_to_a_server_that_still_runs(installation):
    def linked():
        return re.search(r"http://[^/]+", installation.run("login").stdout)[0]

    first, second = installation.serve(), installation.serve()
    assert second.sign_in_link.startswith(f"{second.url}/")
    second.stop()
    assert linked() == first.url
    third = installation.serve()
    first.stop(signal.SIGKILL)
    wait_for(lambda: linked() == third.url, "the third server's address")
