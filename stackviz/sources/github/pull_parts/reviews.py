"""A PR's reviews, and what GitHub makes of them."""

from stackviz.snapshot import Review
from stackviz.sources.github.answer import Json, login, moment
from stackviz.sources.github.parts import PagedList, PullPart
from stackviz.sources.github.queries import AUTHOR

_LIST = PagedList("reviews", f"state body submittedAt {AUTHOR}")


def _review(node: Json) -> Review | None:
    if node["state"] == "PENDING":
        return None  # the token owner's unsent draft, which nobody else may see
    return Review(
        author=login(node, "author"),
        state=node["state"],
        body=node["body"],
        submitted_at=moment(node.get("submittedAt")),
        association=node["authorAssociation"],
    )


REVIEWS = PullPart(
    name="Reviews",
    gives="reviews",
    needs="Pull requests",
    lists=(_LIST,),
    read=lambda pull: {"reviews": _LIST.read(pull, _review)},
    decides_landing=True,
)

DECISION = PullPart(
    name="ReviewDecision",
    gives="whether the required reviews are in",
    needs="Pull requests",
    fields="reviewDecision",
    read=lambda pull: {"review_decision": pull["reviewDecision"] or ""},
    decides_landing=True,
)
