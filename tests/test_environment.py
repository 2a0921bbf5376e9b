import re
import stat
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured

from stackviz import environment
from stackviz.environment import env


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def test_a_home_that_existed_is_made_private(tmp_path, monkeypatch):
    tmp_path.chmod(0o755)
    monkeypatch.setenv("STACKVIZ_HOME", str(tmp_path))
    assert mode(environment.private_home()) == 0o700


def test_a_shared_folder_is_refused_and_left_alone(tmp_path, monkeypatch):
    tmp_path.chmod(0o1777)
    monkeypatch.setenv("STACKVIZ_HOME", str(tmp_path))
    with pytest.raises(ImproperlyConfigured, match="shared between users"):
        environment.private_home()
    assert mode(tmp_path) == 0o1777


def test_a_file_is_no_home(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("STACKVIZ_HOME", str(tmp_path / "file"))
    with pytest.raises(ImproperlyConfigured, match="Set STACKVIZ_HOME"):
        environment.private_home()


def test_simultaneous_first_starts_agree_on_one_private_key(tmp_path):
    with ThreadPoolExecutor(16) as pool:
        [key] = set(pool.map(environment.stored_secret_key, [tmp_path] * 16))
    assert len(key) >= 50
    assert [(file.name, mode(file)) for file in tmp_path.iterdir()] == [("secret-key", 0o600)]


@pytest.mark.parametrize("text", ["soon", "-1", "5m", "nan", "inf"])
@pytest.mark.parametrize("read", [env.int, env.float])
def test_a_bad_number_is_named(monkeypatch, read, text):
    monkeypatch.setenv("STACKVIZ_EXAMPLE", text)
    with pytest.raises(ImproperlyConfigured, match=f"STACKVIZ_EXAMPLE is '{text}'. Set it to"):
        read("STACKVIZ_EXAMPLE", 1)


def test_empty_means_unset_and_a_dollar_is_literal(monkeypatch):
    monkeypatch.setenv("STACKVIZ_EXAMPLE", " ")
    assert env.int("STACKVIZ_EXAMPLE", 7) == 7
    monkeypatch.setenv("STACKVIZ_EXAMPLE", "$PATH")
    assert env.str("STACKVIZ_EXAMPLE") == "$PATH"


@pytest.mark.parametrize(
    "url",
    [
        "hunter2",
        "mysql://u:hunter2@db/name",
        "postgres://u:hunter2@db:port/name",
        "postgres://u:hunter2@db",
        "sqlite://:memory:",
    ],
)
def test_a_bad_database_url_is_not_quoted(tmp_path, monkeypatch, url):
    monkeypatch.setenv("DATABASE_URL", url)
    with pytest.raises(ImproperlyConfigured, match="DATABASE_URL is not understood") as error:
        environment.database(tmp_path)
    assert "hunter2" not in str(error.value)


def test_the_manual_lists_every_variable():
    files = [
        *(settings.ROOT / "stackviz/settings").glob("*.py"),
        settings.ROOT / "stackviz/environment.py",
    ]
    source = "".join(file.read_text() for file in files)
    read = set(re.findall(r'\(\s*"((?:STACKVIZ|GITHUB|GH|DATABASE|CELERY)_[A-Z_]+)"', source))
    manual = (settings.ROOT / "docs/configuration.md").read_text()
    assert len(read) > 20
    assert {name for name in read if f"`{name}`" not in manual} == set()
