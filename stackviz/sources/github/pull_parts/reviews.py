"""A PR's reviews, and what GitHub makes of them."""

from stackviz.snapshot import Review
from stackviz.sources.github.answer import Json, dig, is_app, login, moment
from stackviz.sources.github.parts import PagedList, PullPart
from stackviz.sources.github.queries import AUTHOR
from stackviz.sources.github.reads import Fragment

REVIEWED_COMMIT = Fragment(
    name="ReviewedCommit",
    gives="the commits that reviews judged",
    needs="Contents",
    on="PullRequestReview",
    fields="commit { oid } fullDatabaseId",
)
_LIST = PagedList("reviews", f"state body submittedAt {AUTHOR} {REVIEWED_COMMIT}")


def _review(node: Json, pull_url: str) -> Review | None:
    if node["state"] == "PENDING":
        return None  # the token owner's unsent draft, which nobody else may see
    key = node.get("fullDatabaseId")
    return Review(
        author=login(node, "author"),
        state=node["state"],
        body=node["body"],
        submitted_at=moment(node.get("submittedAt")),
        association=node["authorAssociation"],
        commit=dig(node, "commit", "oid"),
        url=f"{pull_url}#pullrequestreview-{key}" if key else None,
        by_bot=is_app(node, "author"),
    )


def _read(pull: Json) -> Json:
    reviews = _LIST.read(pull, lambda node: _review(node, pull["url"]))
    # A thread begins with a review.
    return {"reviews": reviews, "threads": [] if reviews == [] else None}


REVIEWS = PullPart(
    name="Reviews",
    gives="reviews",
    needs="Pull requests",
    lists=(_LIST,),
    read=_read,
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
