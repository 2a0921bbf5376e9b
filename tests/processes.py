"""Real `stackviz` processes, with a home and a database of their own."""

import os
import re
import signal
import socket
import subprocess
import sys
import tempfile
import time
import uuid
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

import httpx

MANAGE = Path(__file__).resolve().parent.parent / "manage.py"
PATIENCE_SECONDS = 90


def wait_for(condition, what="the condition", seconds=PATIENCE_SECONDS):
    """Return the first true value of `condition()`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"Gave up waiting for {what}"
        time.sleep(0.05)
    return value


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Process:
    """A program in the background. `output` is its standard output and error so far."""

    def __init__(self, command, env, folder):
        with tempfile.NamedTemporaryFile(dir=folder, suffix=".log", delete=False) as log:
            self._log = Path(log.name)
            self.popen = subprocess.Popen(
                command, env=env, cwd=folder, stdin=subprocess.DEVNULL, stdout=log, stderr=log
            )

    @property
    def output(self):
        return self._log.read_text()

    def expect(self, pattern):
        """Wait until the output matches, and return the match."""

        def search():
            ended = self.popen.poll() is not None
            match = re.search(pattern, self.output)
            assert match or not ended, f"It ended without {pattern!r}:\n{self.output}"
            return match

        return wait_for(search, repr(pattern))

    def stop(self, how=signal.SIGTERM):
        """Send a signal, and return the exit status."""
        self.popen.send_signal(how)
        try:
            return self.popen.wait(30)
        finally:
            self.popen.kill()

    @property
    def url(self):
        """A server's address, without a final slash."""
        return self.expect(r"running at (http://\S+?)/?\s")[1]

    @property
    def sign_in_link(self):
        return self.expect(r"Sign in.*?(http://\S+)\s")[1]


class Installation:
    """Uses a new PostgreSQL database when DATABASE_URL is set. Change `env` as you need."""

    def __init__(self, folder, postgresql=None):
        """`postgresql` is a server's URL to use instead of DATABASE_URL, or "" for SQLite."""
        self.folder = Path(folder)
        self.folder.mkdir(exist_ok=True)
        self.home = self.folder / "home"
        self.env = {**os.environ, "STACKVIZ_HOME": str(self.home)}
        self._to_close = []
        self.processes = []
        usual = self.env.pop("DATABASE_URL", "")
        self._server = usual if postgresql is None else postgresql
        if self._server:
            self._database = f"test_stackviz_{uuid.uuid4().hex}"
            url = urlsplit(self._server)._replace(path=f"/{self._database}")
            self.env["DATABASE_URL"] = url.geturl()

    def use_github(self, url, token="test-token"):
        self.env.update(GITHUB_API_URL=url, GITHUB_GRAPHQL_URL=f"{url}/graphql", GH_TOKEN=token)

    def run(self, *args, check=True, **env):
        """Run `stackviz ARGS` to its end. Upper-case keywords are environment variables."""
        done = subprocess.run(
            self.command(*args),
            env={**self.env, **env},
            cwd=self.folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=PATIENCE_SECONDS * 2,
        )
        assert not check or done.returncode == 0, done.stdout + done.stderr
        return done

    def start(self, *args, **env):
        """Start `stackviz ARGS` in the background."""
        return self.spawn(self.command(*args), **env)

    def spawn(self, command, **env):
        self.processes.append(Process(command, {**self.env, **env}, self.folder))
        return self.processes[-1]

    def serve(self, *args, **env):
        """Start `stackviz serve` on a free port, and wait until it listens."""
        server = self.start("serve", "--port", "0", *args, **env)
        server.expect(r"running at .*\n")
        return server

    def client(self, server, sign_in=True):
        """An HTTP client for a `serve` process, signed in with the link that it printed."""
        client = httpx.Client(base_url=server.url, follow_redirects=True, timeout=60)
        self._to_close.append(client)
        if sign_in:
            client.get(server.sign_in_link).raise_for_status()
        return client

    @staticmethod
    def command(*args):
        return [sys.executable, str(MANAGE), *map(str, args)]

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.close()

    def close(self):
        for client in self._to_close:
            client.close()
        for process in reversed(self.processes):
            with suppress(subprocess.TimeoutExpired):
                process.stop()
        if self._server:
            import psycopg

            with psycopg.connect(self._server, dbname="postgres", autocommit=True) as admin:
                admin.execute(f"DROP DATABASE IF EXISTS {self._database} WITH (FORCE)")
