"""The configuration of PyTorch's bots."""

import re

from stackviz.sources.github.answer import Json, dig
from stackviz.sources.github.parts import RepositoryPart

_MERGE_BOT = re.compile(r"^mergebot: *true\b", re.MULTILINE | re.IGNORECASE)
_CI_LABEL = re.compile(r"^ *- *[\"']?(ciflow/[\w./-]+)", re.MULTILINE)


def _read(repository: Json) -> Json:
    probot = dig(repository, "probot", "text")
    return {
        "merge_rules": dig(repository, "mergeRules", "text") or "",
        "ci_labels": _CI_LABEL.findall(probot or ""),
        "merge_bot": None if probot is None else bool(_MERGE_BOT.search(probot)),
    }


BOT_FILES = RepositoryPart(
    name="BotFiles",
    gives="the merge bot's rules",
    needs="Contents",
    fields="""
      mergeRules: object(expression: "HEAD:.github/merge_rules.yaml") { ... on Blob { text } }
      probot: object(expression: "HEAD:.github/pytorch-probot.yml") { ... on Blob { text } }""",
    read=_read,
)
