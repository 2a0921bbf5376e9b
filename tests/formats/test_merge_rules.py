import random
import re

import pytest

from stackviz.formats.merge_rules import MergeRule, parse_merge_rules

RULES = """
- name: Docs
  patterns: [docs/**, -docs/conf.py]
  approved_by: &core [ann, 1234, acme/writers]
  mandatory_checks_name: [Lint]
  ignore_flaky_failures: false
- name: Anything
  patterns: ['*']
  approved_by: *core
  mandatory_checks_name:
"""


def test_rules_are_read():
    docs, anything = parse_merge_rules(RULES)
    assert docs.approved_by == anything.approved_by == ["ann", "1234", "acme/writers"]
    assert (docs.mandatory_checks, docs.ignore_flaky_failures) == (["Lint"], False)
    assert (anything.mandatory_checks, anything.ignore_flaky_failures) == ([], True)
    assert docs.covers("docs/a/b.md") and anything.covers("src/a/b.py")
    assert not docs.covers("docs/conf.py") and not docs.covers("src/docs/a.md")


def alias_bomb():
    levels = "".join(f"  l{n}: &l{n} [*l{n - 1}, *l{n - 1}]\n" for n in range(1, 60))
    return f"- name: x\n  l0: &l0 [a]\n{levels}  patterns: *l59\n"


UNREADABLE = {
    "empty": "",
    "a mapping": "name: x",
    "bad syntax": "- [",
    "no patterns": "- name: x",
    "wrong type": "- {name: x, patterns: docs}",
    "deep": "[" * 5000,
    "alias bomb": alias_bomb(),
    "wide aliases": f"- &r {{name: x, patterns: [{'a,' * 500}]}}\n" + "- *r\n" * 500,
}


@pytest.mark.parametrize("text", UNREADABLE.values(), ids=UNREADABLE)
def test_an_unreadable_file_is_unknown(text):
    assert parse_merge_rules(text) is None


def test_globs_agree_with_regular_expressions():
    rng = random.Random(0)
    meanings = {"**": ".*", "*": "[^/]*", "?": ".", ".": r"\."}
    for _ in range(2000):
        glob = "".join(rng.choices("ab/.*?", k=rng.randint(1, 6)))
        path = "".join(rng.choices("ab/.", k=rng.randint(1, 8)))
        expression = re.sub(r"\*\*|[*?.]", lambda wildcard: meanings[wildcard[0]], glob)
        assert MergeRule(name="", patterns=[glob]).covers(path) == bool(re.match(expression, path))


def test_many_wildcards_do_not_backtrack():
    assert not MergeRule(name="", patterns=["**a" * 40 + "b"]).covers("a" * 200)
