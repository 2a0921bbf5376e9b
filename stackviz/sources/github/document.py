"""The text of one request, and which optional part an error in its answer is about."""

import re
from collections.abc import Collection, Iterable
from typing import Any

from stackviz.sources.github import reads
from stackviz.sources.github.reads import Fragment, Query, Read

_STRING = r'"(?:[^"\\]|\\.)*"'
_SPREAD = re.compile(rf"{_STRING}|\.\.\.([A-Z]\w*)")
_FIELD_IN_MESSAGE = re.compile(r"'(\w+)' field|[Ff]ield '(\w+)'")


class Document:
    """The query is line 1 and each fragment has a line, so an error's location names its part."""

    def __init__(self, read: Read, fields: str, without: Collection[str] = ()) -> None:
        """`without` names the parts to leave out."""
        self.left_out: set[Read] = set()
        self._without = without
        self._lines = [""]
        self._parts = [read.part]  # for each line
        self._seen: set[str] = set()
        fields = self._add_fragments(fields, read.part)
        self.names_repository = "$owner" in re.sub(_STRING, "", fields)
        variables = ["$owner: String!, $name: String!"] if self.names_repository else []
        variables += [read.variables] if isinstance(read, Query) and read.variables else []
        declared = f"({', '.join(variables)})" if variables else ""
        self._lines[0] = f"query {read.name}{declared} {{ {fields} }}"
        self.text = "\n".join(self._lines)

    @property
    def parts(self) -> list[Read]:
        """The optional parts that it asks for, each before those inside it."""
        return list(dict.fromkeys(filter(None, self._parts)))

    def parts_in(self, errors: Iterable[dict[str, Any]]) -> dict[Read, dict[str, Any]]:
        """The parts that these errors are about, with an error of each."""
        return {
            part: error
            for error in errors
            if error.get("type") != "NOT_FOUND"
            for part in self._located(error) or self._guessed(error)
            if part
        }

    def _add_fragments(self, fields: str, enclosing: Read | None) -> str:
        def spread(match: re.Match[str]) -> str:
            fragment = reads.named(match[1]) if match[1] else None
            if not isinstance(fragment, Fragment):
                return match[0]
            if fragment.part and fragment.part.name in self._without:
                self.left_out.add(fragment.part)
                return "__typename"  # a selection may not be empty
            if fragment.name not in self._seen:
                self._seen.add(fragment.name)
                line, part = len(self._lines), fragment.part or enclosing
                self._lines.append("")
                self._parts.append(part)
                inside = self._add_fragments(fragment.selection, part)
                self._lines[line] = f"fragment {fragment.name} on {fragment.on} {{ {inside} }}"
            return match[0]

        return _SPREAD.sub(spread, re.sub(r"\n *", " ", fields))

    def _located(self, error: dict[str, Any]) -> set[Read | None]:
        lines = {location.get("line") for location in error.get("locations") or []}
        return {part for line, part in enumerate(self._parts, 1) if line in lines}

    def _guessed(self, error: dict[str, Any]) -> set[Read | None]:
        """Without a location, a field that only one part asks for gives it away."""
        quoted = _FIELD_IN_MESSAGE.search(str(error.get("message")))
        names = [*(error.get("path") or []), *(filter(None, quoted.groups()) if quoted else [])]
        for name in reversed(names):
            word = re.compile(rf"(?<![\w.$]){re.escape(str(name))}\b")
            pairs = zip(self._parts, self._lines, strict=True)
            parts = {part for part, line in pairs if word.search(line)}
            if isinstance(name, str) and len(parts) == 1:
                return parts
        return set()
