"""`python -m tests.installed PROGRAM` checks that an installed `stackviz` serves the whole demo."""

import re
import sys
import tempfile

from stackviz.sources.demo import NAME
from tests.processes import Installation, wait_for


def check_demo(client):
    stacks = client.get(f"/api/v1/repos/{NAME}/stacks").json()["items"]
    board = client.get(f"/{NAME}/?scope=all").raise_for_status().text
    assert "Fuse" in board
    assets = set(re.findall(r'"(/static/[^"#]+)', board))
    assert {".css", ".js", ".svg"} <= {re.search(r"\.\w+(?=\?|$)", asset)[0] for asset in assets}
    for asset in assets:
        assert client.get(asset).raise_for_status().content
    assert "<svg" in client.get(f"/{NAME}/stack/{stacks[0]['id']}/graph.svg").text
    wait_for(lambda: client.get("/healthz").json()["worker"], "the worker")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, Installation(folder) as installation:
        server = installation.spawn([sys.argv[1], "serve", "--demo", "--port=0", "--no-browser"])
        check_demo(installation.client(server))
        assert server.stop() == 0
