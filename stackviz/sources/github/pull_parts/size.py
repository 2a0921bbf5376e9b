"""How many lines a PR changes."""

from stackviz.sources.github.parts import PullPart

SIZE = PullPart(
    name="Size",
    gives="the sizes of PRs",
    needs="Pull requests",
    fields="additions deletions",
    read=lambda pull: {"additions": pull["additions"], "deletions": pull["deletions"]},
)
