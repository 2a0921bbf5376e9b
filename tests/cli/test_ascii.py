import json


def test_a_terminal_that_knows_only_ascii_gets_every_line(installation):
    pull = {"url": "https://github.com/a/b/pull/7", "title": "Café au lait", "state": "OPEN"}
    (installation.folder / "pr.json").write_text(json.dumps(pull))
    installation.run("import", "pr.json")
    for command in (["status"], ["show", "a/b", 7]):
        assert "Caf? au lait" in installation.run(*command, PYTHONIOENCODING="ascii").stdout
