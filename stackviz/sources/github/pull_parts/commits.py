"""The commits at a PR's head and base."""

from stackviz.snapshot import OrigCommit
from stackviz.sources.github.ancestry import orig_branch
from stackviz.sources.github.answer import Json, dig, moment
from stackviz.sources.github.parts import PullPart


def _head(pull: Json) -> Json:
    head = dig(pull, "headRef", "target") or {}
    if head.get("oid") != pull["headRefOid"]:
        return {}
    found: Json = {"pushed_at": moment(head["committedDate"])}
    tree = dig(head, "tree", "oid")
    if tree and orig_branch(pull["headRefName"], from_fork=pull["isCrossRepository"]):
        found["head_commit"] = OrigCommit(oid=head["oid"], tree=tree, message=head["message"])
    return found


def _base(pull: Json) -> Json:
    """A ghstack PR's base is no trunk commit. Its ancestry tells what it stands on."""
    plain = not orig_branch(pull["headRefName"], from_fork=pull["isCrossRepository"])
    return {"base_sha": pull["baseRefOid"]} if plain and pull["state"] == "OPEN" else {}


HEAD_COMMIT = PullPart(
    name="HeadCommit",
    gives="the times of pushes",
    needs="Contents",
    fields="headRef { target { ... on Commit { oid committedDate message tree { oid } } } }",
    read=_head,
)

BASE_COMMIT = PullPart(
    name="BaseCommit", gives="base commits", needs="Contents", fields="baseRefOid", read=_base
)
