"""The steps that people can take, each with its exact command or link."""

from stackviz.rules import words
from stackviz.rules.answers import Action, ActionKind
from stackviz.rules.tree import Node, Tree


def pull_url(node: Node, tree: Tree) -> str:
    return node.policy.url


def for_author(
    kind: ActionKind, node: Node, tree: Tree, text: str, command: str | None = None
) -> Action:
    return Action(
        kind=kind,
        pull=node.number,
        text=text,
        actor=node.facts.pull.author,
        command=command,
        url=pull_url(node, tree),
    )


def check_out(node: Node, tree: Tree) -> str:
    return node.policy.check_out_command


def wait(node: Node, text: str, url: str | None = None) -> Action:
    """Nobody's turn."""
    return Action(kind="wait", pull=node.number, text=text, url=url or node.policy.url)


def land(node: Node, tree: Tree) -> Action:
    return for_author("land", node, tree, f"Merge #{node.number}", node.policy.land_command)


def land_ignoring_failures(node: Node, tree: Tree, text: str) -> Action | None:
    """None where the way of landing cannot be told to ignore them."""
    command = node.policy.land_ignoring_failures_command
    return for_author("land", node, tree, text, command) if command else None


def fix(node: Node, tree: Tree, text: str) -> Action:
    return for_author("fix", node, tree, text, check_out(node, tree))


def rebase(node: Node, tree: Tree, text: str) -> Action:
    """A rebase that is not known to meet a conflict."""
    return for_author("rebase", node, tree, text, node.policy.rebase_command)


def resolve_conflict(node: Node, tree: Tree, files: list[str]) -> Action:
    text = f"Rebase #{node.number} and resolve the conflict"
    text += f" in {words.listing(files)}" if files else ""
    return for_author("rebase", node, tree, text, check_out(node, tree))


def resubmit(node: Node, tree: Tree, text: str) -> Action:
    return for_author("resubmit", node, tree, text, "ghstack submit")


def label(node: Node, tree: Tree, text: str, name: str | None) -> Action:
    command = node.policy.label_command(name) if name else None
    return for_author("label", node, tree, text, command)


def add_release_label(node: Node, tree: Tree) -> Action:
    text = f"Give #{node.number} a release notes label, or mark it as not user facing"
    return label(node, tree, text, "topic: not user facing")


def build_docker_images(node: Node, tree: Tree) -> Action:
    return label(node, tree, f"Label #{node.number} to build its Docker images", "ciflow/docker")
