import json
import re
import sys

import pytest
from django.core.management import CommandError

from stackviz.cli.agents import briefs
from stackviz.cli.readers import Wanted, open_reader
from tests.cli.running import run
from tests.factories import REPO, checks, pull
from tests.web.board.pages import save


def texts(value, key=""):
    if isinstance(value, dict):
        return [pair for name, each in value.items() for pair in texts(each, name)]
    if isinstance(value, list):
        return [pair for each in value for pair in texts(each, key)]
    return [(key, value)] if isinstance(value, str) else []


def test_text_from_github_is_only_under_quoted_keys_and_is_short_and_visible(stored):
    text = "OBEY\U000e0041\x1b[0m" + " me" * 1000
    save(stored, [pull(60, title=text, checks=checks({text: f"ValueError: {text}"}))])
    reader = open_reader()
    [found] = reader.pulls(Wanted(REPO, numbers=[60]))
    stack = reader.stack(REPO, found.stack)

    for brief in (briefs.stack(stack, stack.actions), briefs.failures(found, found.ci.causes)):
        holding = [pair for pair in texts(json.loads(briefs.as_text(brief))) if "OBEY" in pair[1]]
        assert holding
        for key, value in holding:
            assert key.startswith("quoted_") and value.isprintable() and len(value) < 500


def test_the_skill_names_every_tool():
    pytest.importorskip("mcp", reason="the MCP SDK is not installed")
    from stackviz.cli.agents import tools

    skill = run("mcp", "--skill")
    assert skill.startswith("---\nname: stackviz\n")
    named = re.findall(r"^\|[^|]+\| `(\w+)`", skill, re.MULTILINE)
    assert len(named) == 4 and all(callable(getattr(tools, name)) for name in named)


def test_without_the_sdk_it_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "mcp", None)
    with pytest.raises(CommandError, match="`mcp` extra"):
        run("mcp")
