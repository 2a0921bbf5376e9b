"""The merge bot's `.github/merge_rules.yaml`."""

import re
from functools import lru_cache
from typing import Any

import msgspec
import yaml

from stackviz.snapshot import Record

_MAX_SIZE = 200_000  # characters in the file, and entries in its lists once aliases are expanded
_LISTS = {
    "patterns": "patterns",
    "approved_by": "approved_by",
    "mandatory_checks": "mandatory_checks_name",
}
_WILDCARD = re.compile(r"(\*\*|\*|\?)")


class MergeRule(Record, kw_only=True):
    name: str
    patterns: list[str] = []  # a leading "-" excludes
    approved_by: list[str] = []  # logins, or "org/team"
    mandatory_checks: list[str] = []  # parts of check names
    ignore_flaky_failures: bool = True

    def covers(self, path: str) -> bool:
        included = any(_matches(glob, path) for glob in self.patterns if glob[:1] != "-")
        return included and not any(
            _matches(glob[1:], path) for glob in self.patterns if glob[:1] == "-"
        )


@lru_cache(maxsize=16)
def parse_merge_rules(yaml_text: str) -> list[MergeRule] | None:
    """None if the file is empty or unreadable. The result is shared: do not change it."""
    if len(yaml_text) > _MAX_SIZE:
        return None
    try:
        # This loader builds only strings, lists and dicts, and never expands "<<" merges.
        document = yaml.load(yaml_text, yaml.BaseLoader)
        if not isinstance(document, list) or not all(isinstance(rule, dict) for rule in document):
            return None
        rules = [_fields(rule) for rule in document]
        if sum(len(rule[name]) for rule in rules for name in _LISTS) > _MAX_SIZE:
            return None
        return msgspec.convert(rules, list[MergeRule])
    except (yaml.YAMLError, msgspec.ValidationError, KeyError, RecursionError):
        return None


def _fields(rule: dict[str, Any]) -> dict[str, Any]:
    if "<<" in rule or "patterns" not in rule:
        raise KeyError("patterns")
    lists = {name: rule.get(key, "") for name, key in _LISTS.items()}
    return {
        "name": rule["name"],
        "ignore_flaky_failures": rule.get("ignore_flaky_failures") not in ("false", "False", "no"),
        **{name: [] if value in ("", "null", "~") else value for name, value in lists.items()},
    }


def _matches(glob: str, path: str) -> bool:
    """The bot's rule: the glob must match the start of the path, so a lone "*" covers all."""
    if not path.startswith(_WILDCARD.split(glob, maxsplit=1)[0]):
        return False
    ends = {0}  # every place where the glob so far can end; tracking all avoids backtracking
    for part in filter(None, _WILDCARD.split(glob)):
        if part == "**":
            ends = set(range(min(ends), len(path) + 1))
        elif part == "*":
            for index in range(min(ends), len(path)):
                if index in ends and path[index] != "/":
                    ends.add(index + 1)
        elif part == "?":
            ends = {end + 1 for end in ends if end < len(path)}
        else:
            ends = {end + len(part) for end in ends if path.startswith(part, end)}
        if not ends:
            return False
    return True
