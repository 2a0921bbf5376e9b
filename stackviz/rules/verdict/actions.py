"""The steps that people can take, each with its exact command or link."""

from stackviz.rules import words
from stackviz.rules.answers import Action, ActionKind
from stackviz.rules.tree import Node


def for_author(kind: ActionKind, node: Node, text: str, command: str | None = None) -> Action:
    return Action(
        kind=kind,
        pull=node.number,
        text=text,
        actor=node.facts.pull.author,
        command=command,
        url=node.policy.url,
    )


def wait(node: Node, text: str, url: str | None = None) -> Action:
    """Nobody's turn."""
    return Action(kind="wait", pull=node.number, text=text, url=url or node.policy.url)


def land(node: Node) -> Action:
    return for_author("land", node, f"Merge #{node.number}", node.policy.land_command)


def land_ignoring_failures(node: Node, text: str) -> Action | None:
    """None where the way of landing cannot be told to ignore them."""
    command = node.policy.land_ignoring_failures_command
    return for_author("land", node, text, command) if command else None


def fix(node: Node, text: str) -> Action:
    return for_author("fix", node, text, node.policy.check_out_command)


def rebase(node: Node, text: str) -> Action:
    """A rebase that is not known to meet a conflict."""
    return for_author("rebase", node, text, node.policy.rebase_command)


def resolve_conflict(node: Node, files: list[str]) -> Action:
    text = f"Rebase #{node.number} and resolve the conflict"
    text += f" in {words.listing(files)}" if files else ""
    return for_author("rebase", node, text, node.policy.check_out_command)


def resubmit(node: Node, text: str) -> Action:
    return for_author("resubmit", node, text, "ghstack submit")


def label(node: Node, text: str, name: str | None) -> Action:
    command = node.policy.label_command(name) if name else None
    return for_author("label", node, text, command)


def add_release_label(node: Node) -> Action:
    text = f"Give #{node.number} a release notes label, or mark it as not user facing"
    return label(node, text, "topic: not user facing")


def build_docker_images(node: Node) -> Action:
    return label(node, f"Label #{node.number} to build its Docker images", "ciflow/docker")
