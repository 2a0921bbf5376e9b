"""Signs that a PR's merge state has changed. None of them need move its `updatedAt`."""

from stackviz.sources.github.answer import dig
from stackviz.sources.github.parts import PullPart

QUEUE = PullPart(
    name="MergeQueue",
    gives="the merge queue and auto-merge",
    needs="Pull requests",
    fields="""mergeQueueEntry { position state enqueuedAt }
      autoMergeRequest { enabledAt enabledBy { login } }""",
    watch=lambda pull: [pull["mergeQueueEntry"], pull["autoMergeRequest"]],
)

STACK_POSITION = PullPart(
    name="StackPosition",
    gives="GitHub's own stacks",
    needs="Pull requests",
    fields="stackEntry { position }",
    watch=lambda pull: dig(pull, "stackEntry", "position") or 0,
)
