"""Who has been asked to review."""

from stackviz.sources.github.answer import login
from stackviz.sources.github.parts import PagedList, PullPart

_LIST = PagedList("reviewRequests", "requestedReviewer { ... on User { login } }")

REVIEW_REQUESTS = PullPart(
    name="ReviewRequests",
    gives="review requests",
    needs="Members",
    lists=(_LIST,),
    read=lambda pull: {
        "review_requests": _LIST.read(pull, lambda node: login(node, "requestedReviewer"))
    },
    keeps_holes=True,  # a team that the token may not see
)
