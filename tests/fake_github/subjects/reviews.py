"""Sizes, review requests with their events, and review threads."""

from tests.fake_github.graph import connection, user

SCHEMA = """
type Bot implements Actor { login: String! }
extend type Team { slug: String! }
extend union RequestedReviewer = Bot
extend type ReviewRequest { asCodeOwner: Boolean! }
extend type PullRequestReview { commit: Commit, fullDatabaseId: BigInt }
extend type PullRequest {
  additions: Int!
  deletions: Int!
  reviewThreads(after: String, first: Int): PullRequestReviewThreadConnection!
}

type PullRequestReviewThreadConnection { nodes: [PullRequestReviewThread], pageInfo: PageInfo! }
type PullRequestReviewThread {
  comments(last: Int): PullRequestReviewCommentConnection!
  isOutdated: Boolean!
  isResolved: Boolean!
  line: Int
  path: String!
}
type PullRequestReviewCommentConnection { nodes: [PullRequestReviewComment] }
type PullRequestReviewComment { author: Actor, body: String!, createdAt: DateTime!, url: URI! }

extend enum PullRequestTimelineItemsItemType {
  READY_FOR_REVIEW_EVENT REVIEW_DISMISSED_EVENT REVIEW_REQUESTED_EVENT REVIEW_REQUEST_REMOVED_EVENT
}
extend union PullRequestTimelineItems =
  ReadyForReviewEvent | ReviewDismissedEvent | ReviewRequestedEvent | ReviewRequestRemovedEvent
type ReadyForReviewEvent { actor: Actor, createdAt: DateTime! }
type ReviewDismissedEvent { actor: Actor, createdAt: DateTime!, review: PullRequestReview }
type ReviewRequestedEvent {
  actor: Actor, createdAt: DateTime!, requestedReviewer: RequestedReviewer
}
type ReviewRequestRemovedEvent {
  actor: Actor, createdAt: DateTime!, requestedReviewer: RequestedReviewer
}
"""


def _request(asked):
    """`gh` gives a team's slug with its organisation, and GitHub's API without."""
    team = "slug" in asked and {"__typename": "Team", "slug": asked["slug"].rpartition("/")[2]}
    return {"requestedReviewer": team or user(asked), "asCodeOwner": asked.get("codeOwner", False)}


def _thread(thread):
    comments = connection(thread["comments"], lambda said: said | {"author": user(said["author"])})
    return {"isResolved": False, "isOutdated": False, **thread, "comments": comments}


FIELDS = {
    "PullRequest.additions": lambda graph, pull: pull.get("additions", 1),
    "PullRequest.deletions": lambda graph, pull: pull.get("deletions", 0),
    "PullRequest.reviewThreads": lambda graph, pull, **page: connection(
        pull.get("threads", []), _thread
    ),
    "PullRequest.reviewRequests": lambda graph, pull, **page: connection(
        pull["reviewRequests"], _request
    ),
}


def store_snapshot(repo, pull):
    sizes = {"additions": pull.additions, "deletions": pull.deletions}
    repo.pulls[pull.number].update({key: size for key, size in sizes.items() if size is not None})
