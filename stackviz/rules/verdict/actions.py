"""The steps that people can take, each with its exact command or link."""

from stackviz.rules.answers import Action, ActionKind
from stackviz.rules.tree import Node, Tree


def pull_url(node: Node, tree: Tree) -> str:
    return f"{tree.repository.url}/pull/{node.number}"


def bot_command(url: str, command: str) -> str:
    return f"gh pr comment {url} --body '@pytorchbot {command}'"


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
    tool = "ghstack" if node.facts.ghstack else "gh pr"
    return f"{tool} checkout {pull_url(node, tree)}"


def wait(node: Node, text: str, url: str | None = None) -> Action:
    """Nobody's turn."""
    return Action(kind="wait", pull=node.number, text=text, url=url)


def land(node: Node, tree: Tree) -> Action:
    url = pull_url(node, tree)
    if tree.merge_bot:
        command = bot_command(url, "merge")
    else:
        command = f"ghstack land {url}" if node.facts.ghstack else f"gh pr merge {url}"
    return for_author("land", node, tree, f"Merge #{node.number}", command)


def fix(node: Node, tree: Tree, text: str) -> Action:
    return for_author("fix", node, tree, text, check_out(node, tree))


def rebase(node: Node, tree: Tree, text: str) -> Action:
    """A rebase that the merge bot can do, where there is one, as it meets no conflict."""
    command = bot_command(pull_url(node, tree), "rebase") if tree.merge_bot else None
    return for_author("rebase", node, tree, text, command)


def resolve_conflict(node: Node, tree: Tree, text: str) -> Action:
    return for_author("rebase", node, tree, text, check_out(node, tree))


def resubmit(node: Node, tree: Tree, text: str) -> Action:
    return for_author("resubmit", node, tree, text, "ghstack submit")


def label(node: Node, tree: Tree) -> Action:
    return for_author("label", node, tree, f"Label #{node.number}")
