import gzip
import io
import json

import pytest
from django.core.management import CommandError, call_command

from tests.formats.logs.jobs import EXIT, job, step

LOG = job(step("FAILED a.py::test_b - assert 1 == 2\nFAILED a.py::test_c"))


def explain(*arguments):
    call_command("explain", *arguments, stdout=(out := io.StringIO()))
    return out.getvalue()


def test_it_needs_no_settings_and_writes_nothing(installation, tmp_path):
    (path := tmp_path / "job.log").write_bytes(LOG.encode() + b"\xff")
    found = json.loads(installation.run("explain", "--json", path, DATABASE_URL="nonsense").stdout)
    assert found.pop("lines")[-1] == EXIT
    assert found == {
        "headline": "a.py::test_b - assert 1 == 2",
        "generic": False,
        "reproduce": "python -m pytest a.py::test_b",
    }
    assert not installation.home.exists()


def test_a_log_piped_from_gh(monkeypatch):
    piped = "".join(f"test\tRun make\t{line}" for line in LOG.splitlines(keepends=True))
    piped = piped.replace("\x1b", "^[")
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(piped.encode())))
    text = explain()
    assert "\n  make test\n> FAILED a.py::test_b - assert 1 == 2\n" in text
    assert text.endswith("failed:\n  a.py::test_c\n\nReproduce: python -m pytest a.py::test_b\n")


def test_files_that_explain_nothing(tmp_path):
    path = tmp_path / "job.log"
    with pytest.raises(CommandError, match="No such file"):
        explain(str(path))
    path.write_bytes(gzip.compress(LOG.encode()))
    with pytest.raises(CommandError, match="compressed"):
        explain(str(path))
    path.write_text("all is well\n")
    assert explain(str(path)) == "The log shows no failure.\n"
